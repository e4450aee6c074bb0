"""The public functions, one module for each command. Front ends call nothing else."""
