import os
import subprocess
import sys
from pathlib import Path

import pytest

FOUND_ONCE = (21, 45, 785, 912, 1060, 1185, 1274, 1388, 1396, 3176, 3402, 3728, 4992, 10065)


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory holds only on Linux")
def test_damaged_files_give_a_result_or_a_clear_error_within_the_caps():
    code = f"from tests.core.campaigns.fuzzing import *; sys.exit(fuzz([*range(60), *{FOUND_ONCE}]))"
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=Path(__file__).parents[3], env=one_thread, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr, done.returncode) == ("", "", 0)
