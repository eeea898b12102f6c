from core.models.regression.model import SIGNIFICANCE

__all__ = ["SIGNIFICANCE"]
