import threading
from dataclasses import replace

import pytest

from app.widgets.page import Page
from core.errors import InputError


def with_report(session, **fields):
    return {"report": replace(session.study.report, **fields)}


def test_undo_takes_back_an_edit_and_keeps_what_was_stored_since(session):
    session.edit("Title", **with_report(session, title="Edited"))
    session.store(**with_report(session, author="Stored"))
    session.history.undo()
    assert (session.study.report.title, session.study.report.author) == ("", "Stored")
    session.history.redo()
    assert (session.study.report.title, session.study.report.author) == ("Edited", "Stored")


def test_undo_keeps_what_the_table_has_stored_since(session):
    session.edit_settings("Seed", seed=7)
    session.store_modelling(picked={"y": "Ridge"})
    session.history.undo()
    assert (session.modelling.settings.seed, session.modelling.picked) == (0, {"y": "Ridge"})
    session.history.redo()
    assert (session.modelling.settings.seed, session.modelling.picked) == (7, {"y": "Ridge"})


@pytest.fixture
def page(show, session):
    return show(Page(session))


def test_a_result_arrives_unchanged_in_the_window_s_thread(page, settle):
    results = []
    page.run("job", lambda _: {"pair": (1, 2)}, lambda result: results.append((result, threading.current_thread())))
    settle()
    assert results == [({"pair": (1, 2)}, threading.main_thread())]
    assert not page.strips


def test_a_superseded_job_s_result_is_dropped(page, session, settle):
    results, release = [], threading.Event()
    page.run("job", lambda _: release.wait() and "old", results.append)
    page.run("job", lambda _: "new", results.append)
    release.set()
    session.jobs.wait(60)
    settle()
    assert results == ["new"]


def test_cancel_hands_over_what_was_finished_twenty_times_running(page, qtbot, click, session):
    def work(runner):
        runner.report(0.5, "Half way", partial="half")
        while True:
            runner.call(abs, 1)

    kept = []
    for _ in range(20):
        page.run("job", work, kept.append, cancelled=kept.append)
        qtbot.waitUntil(lambda: page.strips["job"].message.text() == "Half way")
        click(page.strips["job"].cancel_button)
        assert not session.jobs.busy
    assert kept == ["half"] * 20


def failing(error):
    def work(_):
        raise error

    return work


def test_bad_input_is_a_message_until_the_job_runs_again(page, settle):
    page.run("job", failing(InputError("Row <b>3 is empty.")), print)
    settle()
    assert page.messages.text("job") == "Row <b>3 is empty."
    page.run("job", lambda _: None, bool)
    assert not page.messages.isVisible()


def test_a_fault_in_a_job_reaches_the_error_handler(page, settle, qtbot):
    with qtbot.captureExceptions() as caught:
        page.run("job", failing(ZeroDivisionError()), print)
        settle()
    assert [kind for kind, _, _ in caught] == [ZeroDivisionError]
    assert "unexpected error" in page.messages.text("job")


def test_a_hidden_page_catches_up_when_it_is_shown(page, session):
    page.refresh = lambda: page.set_headline(session.study.report.title)
    page.hide()
    session.store(**with_report(session, title="Later"))
    assert page.headline.text() == ""
    page.show()
    assert page.headline.text() == "Later"
