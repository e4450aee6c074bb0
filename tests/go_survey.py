"""The survey of a Go board, worked out plainly: points are (x, y), and sets are Python's."""

from types import SimpleNamespace

SIDES = [(0, -1), (1, 0), (0, 1), (-1, 0)]
CORNERS = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
SAFE = 10_000


def around(point, steps=SIDES):
    return {(point[0] + x, point[1] + y) for x, y in steps}


def border(points):
    return set().union(*map(around, points))


def joined(seed, through):
    found, fresh = set(seed), seed
    while fresh := border(fresh) & through - found:
        found |= fresh
    return found


def parts(points):
    points = set(points)
    while points:
        yield (part := joined({min(points)}, points))
        points -= part


def touches_atari(group, hunters, empty):
    neighbours = (joined({point}, hunters) for point in border(group) & hunters)
    return any(len(border(other) & empty) < 2 for other in neighbours)


def is_doomed(prey, friends, hunters, empty):
    """The prey has one liberty, and runs."""
    way = border(prey) & empty
    prey = joined(prey | way, friends)
    ways = border(prey) & empty - way
    if len(ways) > 2 or touches_atari(prey, hunters, empty):
        return False
    return len(ways) < 2 or any(
        is_doomed(prey, friends, hunters | {atari}, empty - way - {atari}) for atari in ways
    )


def ladders(friends, hunters, empty):
    """The doomed stones, and those that are lost if the hunters move first."""
    doomed, hanging = set(), set()
    for group in parts(friends):
        ways, may_capture = border(group) & empty, touches_atari(group, hunters, empty)
        if len(ways) == 1:
            caught = not may_capture and is_doomed(group, friends, hunters, empty)
            (doomed if caught else hanging).update(group)
        elif len(ways) == 2 and not may_capture:
            chases = (is_doomed(group, friends, hunters | {way}, empty - {way}) for way in ways)
            hanging |= group if any(chases) else set()
    return doomed, hanging


def lands(board, stones, prisoners):
    """For each side, its points and their steps from a stone."""
    living, steps = [side - prisoners for side in stones], [{}, {}]
    unclaimed = board - stones[0] - stones[1]
    for step in range(1, 5):
        reached = [border(living[i] | set(steps[i])) & unclaimed for i in (0, 1)]
        for i in (0, 1):
            steps[i] |= dict.fromkeys(reached[i] - reached[1 - i], step)
            if step == 1:
                steps[i] |= dict.fromkeys(stones[1 - i] & prisoners, 1)
        unclaimed -= reached[0] | reached[1]
    return steps


def joints(stones, free):
    found = set()
    for x, y in stones:
        for dx, dy in CORNERS:
            if (x + dx, y + dy) in stones and (pair := {(x + dx, y), (x, y + dy)}) <= free:
                found |= pair
        for dx, dy in SIDES:
            corners = {
                (x + dy, y + dx),
                (x + 2 * dx, y + 2 * dy),
                (x + 2 * dx + dy, y + 2 * dy + dx),
            }
            if (
                corners <= stones
                and (pair := {(x + dx, y + dy), (x + dx + dy, y + dy + dx)}) <= free
            ):
                found |= pair
    return found


def eyes(board, land, holdings, enemies):
    """A side's eye space, and its half eyes."""
    space, halves, foreign = set(), set(), board - holdings
    for point in land:
        corners, gaps = around(point, CORNERS), len(around(point) & foreign)
        spoilers = len(corners & enemies) + (not corners <= board)
        shaky = spoilers and spoilers + len(corners & foreign - enemies) > 1
        if spoilers < 2 and gaps < 2:
            (halves if gaps or shaky else space).add(point)
    return space, halves - border(space)


def is_vital(point, space):
    x, y = point
    in_block = any({(x + dx, y), (x, y + dy), (x + dx, y + dy)} <= space for dx, dy in CORNERS)
    return len(around(point) & space) >= (3 if in_block else 2)


def regions(space):
    """Less one for each hole, as Euler's formula has it."""
    pairs = sum(other in space for point in space for other in around(point)) // 2
    blocks = sum({(x + 1, y), (x, y + 1), (x + 1, y + 1)} <= space for x, y in space)
    return len(space) - pairs + blocks


def dragon(board, side, held, free, empty, space, halves):
    reach, space = (held | border(held)) & board, space & held
    count = 2 * bool(space) + 2 * (len(space) >= 7) + bool(halves & held)
    count += sum(is_vital(point, space) for point in space & empty)
    level = 7 if regions(space) > 1 else 6 if count > 7 else min(count, 5)
    room = sum(len(reach & free - space) >= least for least in (2, 4, 6, 9))
    strength = len(border(held - free) & free) + len(reach & free) + 2 * count
    strength = SAFE if level >= 6 else strength
    return SimpleNamespace(
        side=side, held=held, reach=reach, space=space, eyes=level, room=room, strength=strength
    )


def dragons(board, stones, prisoners):
    empty, found = board - stones[0] - stones[1], []
    free = empty | prisoners
    for side, land in enumerate(lands(board, stones, prisoners)):
        living = stones[side] - prisoners
        holdings = living | set(land)
        space, halves = eyes(board, land, holdings, stones[1 - side] - prisoners)
        for part in parts(holdings | joints(living, empty | set(land))):
            if part & living:
                found.append(dragon(board, side, part & holdings, free, empty, space, halves))
    for one in found:
        met = [other for other in found if other is not one and other.reach & one.reach]
        weakest = min((other.strength for other in met if other.side != one.side), default=0)
        gap = weakest - one.strength
        one.rival = 0 if weakest == SAFE else 1 if gap >= 4 else 2 if gap >= 2 else 3 + (gap < -1)
        friends = [other for other in met if other.side == one.side and other.eyes >= 4]
        one.ally = any(other.reach & one.reach & free for other in friends)
        cramped = one.eyes <= 2 and one.room <= (1 if one.eyes == 2 else 2)
        one.hopeless = cramped and one.rival <= 1 and not one.ally
    return found


def survey(board, own, other, ko):
    empty = board - own - other
    (lost, at_risk), (won, hanging) = ladders(own, other, empty), ladders(other, own, empty)
    if ko:
        hanging -= {point for point in around(ko) if border(joined({point}, other)) & empty == {ko}}
    prisoners = lost | won | hanging
    for one in dragons(board, (own, other), prisoners):
        if one.hopeless:
            prisoners = prisoners ^ (one.held - empty)
    found = dragons(board, (own, other), prisoners)
    return SimpleNamespace(
        dragons=found, prisoners=prisoners, doomed=lost | won, hanging=hanging, at_risk=at_risk
    )
