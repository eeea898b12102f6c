from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from app.force_chains.workspace import APPLY, ESTIMATE


def scene(stage):
    workspace = stage.window.show_workspace("force-chains")
    workspace.open_example()
    stage.settle()
    workspace.go_to(ESTIMATE)
    workspace.current_page.start.click()
    stage.shoot("estimate")
    workspace.go_to(APPLY)
    page = workspace.current_page
    page.start.click()
    QTest.keyClicks(page.loading.fields["confining_stress"], "300")
    QTest.keyClick(page.loading.fields["confining_stress"], Qt.Key.Key_Return)
    stage.shoot("apply")
