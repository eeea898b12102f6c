import operator
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from core.errors import Cancelled, InputError
from core.workers.pool import Pool
from core.workers.tasks import Runner, Task
from core.workers.worker import Crashed, Worker
from tests.core.workers import jobs


@pytest.fixture
def bare_pool():
    with Pool(2, warm_modules=()) as pool:
        yield pool


def test_outcomes_match_those_of_an_inline_run(bare_pool):
    tasks = [Task(operator.truediv, (divisor,), key=divisor) for divisor in range(6)]
    found = [
        {each.key: each.reason if each.error else each.value for each in runner.run(tasks, common=(60,))}
        for runner in (bare_pool.runner(), Runner())
    ]
    assert found == [{0: "ZeroDivisionError: division by zero", 1: 60, 2: 30, 3: 20, 4: 15, 5: 12}] * 2


def test_each_run_gets_its_own_common_arguments(bare_pool):
    runner = bare_pool.runner()
    assert [each.value for common in (1, 2) for each in runner.run([Task(operator.neg)], (common,))] == [-1, -2]
    assert runner.call(operator.neg, 3) == -3


def test_a_crash_and_a_hang_cost_one_task_each(bare_pool):
    tasks = [Task(jobs.crash, key="crash"), Task(jobs.hang, key="hang", timeout=0.5), Task(abs, (-1,), key="fine")]
    outcomes = {each.key: each for each in bare_pool.runner().run(tasks)}
    assert "crashed" in outcomes["crash"].reason
    assert "stopped after" in outcomes["hang"].reason
    assert outcomes["fine"].value == 1


def test_a_worker_that_dies_once_costs_nothing(bare_pool, tmp_path):
    assert bare_pool.runner().call(jobs.crash_once, tmp_path / "crashed") == "second try"


def test_a_message_for_the_user_arrives_as_it_was_raised(bare_pool):
    with pytest.raises(InputError) as raised:
        bare_pool.runner().call(jobs.refuse)
    assert str(raised.value) == "Column 'a' is empty."


def test_workers_use_one_thread(bare_pool):
    if not (threads := bare_pool.runner().call(jobs.threads)) and sys.platform == "win32":
        pytest.skip("threadpoolctl finds no library under Wine")
    assert threads == {1}


def test_cancel_ends_the_busy_processes_and_the_pool_goes_on(bare_pool):
    runner = bare_pool.runner()
    workers = {each.value for each in runner.run([Task(os.getpid), Task(os.getpid)])}
    outcomes = runner.run([Task(jobs.hang), Task(abs, (1,)), Task(jobs.hang)])
    assert next(outcomes).value == 1
    runner.cancel()
    with pytest.raises(Cancelled):
        next(outcomes)
    assert len(workers) == 2 and not any(map(psutil.pid_exists, workers))
    assert bare_pool.runner().call(abs, -2) == 2


def test_a_short_job_does_not_wait_for_a_long_one(bare_pool):
    long_job = bare_pool.runner().run([Task(jobs.hang), Task(abs, (1,)), Task(jobs.hang)])
    next(long_job)
    assert bare_pool.runner().call(abs, -5) == 5
    long_job.close()


def test_a_busy_worker_exits_when_its_parent_is_killed():
    script = (
        "import os; from core.workers.pool import *; from tests.core.workers.jobs import hang\n"
        "for each in Pool(1, ()).runner().run([Task(os.getpid), Task(hang)]): print(each.value, flush=True)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, cwd=Path(__file__).parents[3]
    ) as parent:
        assert psutil.pid_exists(int(parent.stdout.readline()))
        parent.kill()
        # The worker holds the pipe too, so it closes only when the worker is gone.
        assert parent.communicate(timeout=60)[0] == b""


@pytest.mark.skipif(not hasattr(os, "nice"), reason="needs POSIX priorities")
def test_only_a_background_pool_gives_way(bare_pool):
    with Pool(1, warm_modules=(), background=True) as background:
        assert background.runner().call(os.nice, 0) == min(os.nice(0) + 5, 19)
    assert bare_pool.runner().call(os.nice, 0) == os.nice(0)


def test_a_worker_that_dies_as_it_starts_holds_nothing_up():
    worker, task = Worker((), background=False), Task(len, (bytes(1_000_000),))
    worker.process.kill()
    worker.start(task, ())
    assert isinstance(worker.outcome(task).error, Crashed)
