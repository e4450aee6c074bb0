"""Run folders, and the models kept between runs."""
