from PySide6.QtTest import QTest

from app.shell.session import Session
from app.window.main_window import MainWindow

LAPTOP = (1366, 700)


class Stage:
    def __init__(self, pool, out, size=LAPTOP):
        self._out = out
        self.window = MainWindow(Session(pool))
        self.window.resize(*size)
        self.window.show()

    def settle(self):
        """Wait until no job is running and the window is drawn."""
        QTest.qWait(50)
        while self.window.session.jobs.busy:
            self.window.session.jobs.wait(0.02)
            QTest.qWait(0 if self.window.session.jobs.busy else 50)
        # A new size passes up one layout in each turn of the event loop, however long the turn takes.
        for _ in range(5):
            QTest.qWait(10)

    def shoot(self, name, widget=None):
        self.settle()
        self.window.toast.hide()
        (widget or self.window).grab().save(str(self._out / f"{name}.png"))
        print(self._out / f"{name}.png")

    def close(self):
        self.window.session.saved = self.window.session.study
        self.window.close()
        self.window.deleteLater()
