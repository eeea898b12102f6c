from app.widgets.controls import button
from app.widgets.layout import Scrolled, column, flow, row
from app.widgets.text import Label


def test_a_row_wraps_only_where_it_does_not_fit(show, qapp):
    buttons = [button(f"Button number {number}", bool) for number in range(5)]
    below = Label("Below")
    area = show(Scrolled(column(flow(*buttons[:3], row("Label", buttons[3]), None, buttons[4]), below, None)))
    assert len({each.y() for each in buttons}) == 1
    assert buttons[4].geometry().right() == area.widget().rect().right()

    area.resize(300, 300)
    qapp.processEvents()
    boxes = [each.geometry() for each in (*buttons, below)]
    assert area.horizontalScrollBar().maximum() == 0
    assert all(area.widget().rect().contains(box) for box in boxes)
    assert not any(box.intersects(other) for index, box in enumerate(boxes) for other in boxes[:index])
    assert all(each.width() >= each.sizeHint().width() for each in buttons)
