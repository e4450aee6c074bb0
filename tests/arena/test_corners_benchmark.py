import ruleshift
from benchmarks.corners import calls, inputs


def test_records_and_positions_are_timed_beside_a_floor(tmp_path, monkeypatch):
    for module in (calls, inputs):
        monkeypatch.setattr(module, "SAMPLE_SECONDS", 1e-3)
    game = ruleshift.load("connect-four")
    record = inputs.random_game(game, 20)
    corners = [*calls.on_records(game, 7, 20, tmp_path), *calls.on_positions("it", record)]
    assert {"read_games", "Position.play"} < {each.what.split(",")[0] for each in corners}
    assert all(each.floor > 0 for each in corners)
    (path,) = tmp_path.glob("*.jsonl")
    assert next(ruleshift.read_games(path)).moves == record.moves
