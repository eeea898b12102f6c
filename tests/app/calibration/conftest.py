from tests.app.campaign.conftest import user  # noqa: F401
