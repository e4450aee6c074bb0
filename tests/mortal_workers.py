"""Workers without Ray: each is a thread that gets nothing but bytes."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

from ruleshift.compute.cargo import Hold
from ruleshift.compute.pool import Pool, Worker, WorkerLost
from ruleshift.compute.station import Station


class Mortal(Worker):
    """Dies on the parcel after `lives`, having done its work. Its successors die as young."""

    host = "here"

    def __init__(self, lives=float("inf")):
        super().__init__()
        self.lives, self.sizes, self.fetched = lives, [], 0
        self.station, self.thread = Station(self.fetch), ThreadPoolExecutor(1)

    def fetch(self, tickets):
        self.fetched += len(tickets)
        return [crate for [crate] in tickets]

    def is_ready(self):
        return True

    def send(self, parcel):
        self.sizes.append(len(parcel.jobs))
        future = self.thread.submit(self.station.work, pickle.loads(pickle.dumps(parcel)))
        future.is_lost = len(self.sizes) > self.lives
        return future

    def answer(self, sent):
        if sent.is_lost:
            raise WorkerLost
        return sent.result()

    def stop(self, run):
        self.station.stop(run)

    def successor(self):
        return Mortal(self.lives)


def pool_of(*workers):
    return Pool([*workers], Hold(lambda crate: [copy.copy(crate)]), own_threads=2)
