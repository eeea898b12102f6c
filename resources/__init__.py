"""Icons, fonts, help and examples."""

from pathlib import Path

RESOURCES = Path(__file__).parent
