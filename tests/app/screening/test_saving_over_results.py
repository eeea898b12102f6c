import openpyxl


def test_a_run_sheet_with_results_is_not_replaced_unasked(window, settle, click, answers, tmp_path):
    plan = window.show_workspace("plan")
    path, other = tmp_path / "runs.xlsx", tmp_path / "more runs.xlsx"
    click(plan.current_page.template_button)
    click(plan.next_button)
    page = plan.current_page
    answers.files.extend([path, path, path, other])
    for _ in range(2):
        settle()
        click(page.save_button)
    settle()
    book = openpyxl.load_workbook(path)
    book.create_sheet("Results")["A1"] = 71.5
    book.save(path)
    filled = path.read_bytes()
    answers.buttons.append("Choose another name…")
    click(page.save_button)
    settle()
    assert len(answers.asked) == 1 and "may have results in it" in answers.asked[0]
    assert path.read_bytes() == filled and other.exists()
