import datetime
import io
import zipfile

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from questions.models import Answer, OptIn, Question, Topic
from tests import cast
from tests.questions.curators import HEADER, curator, run

IMPORT = "/admin/questions/question/import/"
CLEAN = f"{HEADER}\ncafé,Tastes,“Café” or thé?,1,No,None\n"


@pytest.fixture
def load(db, tmp_path):
    def load(content, *options):
        path = tmp_path / "questions"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return run("import_questions", path, *options)

    return load


@pytest.fixture
def answered(viewer):
    question = cast.question("Well?", options=("Yes, often", "No, never", "Maybe"))
    cast.answer(viewer, question, choice=1, private=True)
    return question


def bank():
    return [
        (one.key, one.topic.name, one.text, *map(str, one.options.all()))
        for one in Question.objects.order_by("pk")
    ]


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def unpacking_to(size):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", "")
        archive.filelist[0].file_size = size
    return file.getvalue()


SAVED = {
    "clean": CLEAN,
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "windows": CLEAN.encode("cp1252"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons": "sep=;\n" + CLEAN.replace(",", ";"),
    "title and blank rows": f"Our questions, 2026\n\n{CLEAN},,,,,\n\n",
    "loose header": CLEAN.replace(HEADER, " Key,TOPIC ,Text,Option 1,option-2,Option3,Notes"),
    "pasted twice": CLEAN * 2,
    "decomposed": CLEAN.replace("é", "e\u0301"),
    "wrapped cell": CLEAN.replace("“Café” or thé?", '"“Café”\nor thé?"'),
    "workbook": workbook(
        [["About"]],
        [["Title"], [], HEADER.split(","), ["café", "Tastes", "“Café” or thé?", 1, "No", "None"]],
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(load, form):
    load(SAVED[form])
    assert bank() == [("café", "Tastes", "“Café” or thé?", "1", "No", "None")]
    assert Question.objects.get().status == "published"
    assert "0 new, 0 changed, 1 unchanged" in load(CLEAN)


def test_utf_8_full_of_symbols_is_not_taken_for_a_code_page(load):
    load("key,topic,text,option_1,option_2\nk0,H,a B→ß,a B€5,😀")
    assert bank() == [("k0", "H", "a B→ß", "a B€5", "😀")]


def row_with(cell):
    return workbook([HEADER.split(","), ["a", "Home", "When?", cell, "No"]])


BAD = {
    "Line 3: Check the text column. It is blank": f"{CLEAN}b,Home,,Yes,No",
    "Line 3: Check the option_1 column.*at most 150": f"{CLEAN}b,Home,B?,{'y' * 151},No",
    "Line 3: .*control character": f"{CLEAN}b,Home,B\0?,Yes,No",
    "Line 3: A question needs 2 to 8 options": f"{CLEAN}b,Home,B?,Yes",
    "Line 3: option_2 is blank": f"{CLEAN}b,Home,B?,Yes,,No",
    "Line 3: The key “CAFÉ” is also on line 2": f"{CLEAN}CAFÉ,Home,B?,Yes,No",
    "Line 3: “No” is in a column with no heading": f"{CLEAN}b,Home,Well, do you?,Yes,Maybe,No",
    "Line 3: A double quote is not closed": f'{CLEAN}b,Home,B?,Yes,"No\nc,Home,C?,Yes,No',
    "Line 2: status must be": f"{HEADER},status\na,Home,A?,Yes,No,,live",
    "Line 2: starter must be": f"{HEADER},starter\na,Home,A?,Yes,No,,first",
    "Line 1: The column “sensitve”": f"{HEADER},sensitve\na,Home,A?,Yes,No,,yes",
    "Line 1: The column “option9”": f"{HEADER},option_9\na,Home,A?,Yes,No,,Maybe",
    "Line 1: There are two columns named text": f"{HEADER},Text\na,Home,A?,Yes,No,,B?",
    "Missing: topic": "key,text,option_1,option_2\na,A?,Yes,No",
    "Line 2: Cell D2 holds a date": row_with(datetime.date(2026, 1, 2)),
    "Line 2: Cell D2 holds a formula": row_with("=1+1"),
    "More than one sheet": workbook([HEADER.split(",")], [HEADER.split(",")]),
    "not a sound XLSX": row_with("Yes")[:500],
    "Unpacked, the workbook is over the limit": unpacking_to(10**9),
    "not text that we can read": bytes(range(256)),
    "Save it as CSV UTF-8": f"{HEADER}\na,Дом,Вы любите готовить дома?,Да,Нет".encode("cp1251"),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_file_is_refused_with_its_cause_and_nothing_is_saved(load, cause):
    with pytest.raises(CommandError, match=cause):
        load(BAD[cause])
    assert not Topic.objects.exists()


def test_a_file_past_a_limit_is_refused(load):
    with pytest.raises(CommandError, match="over the limit of 20 MB"):
        load(b"a" * 20_000_001)
    with pytest.raises(CommandError, match="at most 8,000 questions"):
        load(HEADER + "".join(f"\n{key},Home,A?,Yes,No" for key in range(8001)))


def test_a_dry_run_lists_the_changes_and_saves_none(load):
    assert "new, published: 1 / No / None" in load(CLEAN, "--dry-run")
    assert not Topic.objects.exists()


@pytest.mark.parametrize(
    ("options", "chosen"),
    [('Maybe,"Yes, often","No, never"', "No, never"), ("Often,Never,Maybe", "Never")],
)
def test_reordering_or_rewording_keeps_the_answer_on_its_option(load, answered, options, chosen):
    assert "1 changed" in load(f"{HEADER}\nq0,Home,Well?,{options}")
    assert Answer.objects.get().chosen_option.text == chosen
    assert "0 changed" in load(f"{HEADER}\nq0,Home,Well?,{options}")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ('Home,Well?,"No, never","Yes, often",Perhaps', "not both at once"),
        ("Home,Well?,No never,Yes often,Maybe", "not both at once"),
        ("Home,Well?,Yes,No", "cannot gain or lose options"),
        ("Home,Well?,Yes,No,Maybe,draft", "cannot go back to draft"),
        ("Faith,Well?,Yes,No,Maybe,,yes", "into or out of a sensitive topic"),
    ],
)
def test_an_edit_that_would_corrupt_an_answer_is_refused(load, answered, row, cause):
    before = bank()
    with pytest.raises(CommandError, match=f"Line 2: .*{cause}"):
        load(f"{HEADER},status,sensitive\nq0,{row}")
    assert bank() == before


def test_an_unanswered_question_can_change_freely(load):
    cast.question()
    load(f"{HEADER}\nq0,Work,New?,No,Sometimes")
    assert bank() == [("q0", "Work", "New?", "No", "Sometimes")]


def test_columns_that_a_file_lacks_are_left_as_they_are(load):
    made = cast.question("A?", topic="Faith", sensitive=True, status="retired", starter=4)
    load(f"{HEADER}\nq0,faith,B?,Yes,No,Maybe")
    columns = ("text", "status", "status_changed_at", "starter", "topic__sensitive")
    assert Question.objects.values_list(*columns).get() == (
        "B?",
        "retired",
        made.status_changed_at,
        4,
        True,
    )


def test_a_file_can_make_a_topic_sensitive_but_never_ordinary(load, answered, viewer):
    row = f"{HEADER},sensitive\nb,Home,B?,Yes,No,,"
    assert "“Home” becomes sensitive" in load(row + "TRUE")
    assert OptIn.objects.get().profile == viewer
    load(row)
    with pytest.raises(CommandError, match="Line 2: sensitive is no"):
        load(row + "no")
    assert Topic.objects.get().sensitive


def test_retiring_by_file_says_who_is_affected_and_makes_rankings_stale(load, answered):
    output = load(f"{HEADER},status\nq0,Home,Well?,Yes,No,Maybe,Retired")
    assert "Fewer than 10 members" in output
    assert Question.objects.get().status_changed_at > answered.status_changed_at


def test_a_repeated_question_gets_a_warning(load, answered):
    assert "b asks the same as q0" in load(f"{HEADER}\nb,Home,well,Yes,No")


def upload(staff, content):
    return staff.post(IMPORT, {"file": SimpleUploadedFile("questions.csv", content.encode())})


def test_the_admin_previews_and_then_saves_once(db):
    staff = cast.client_of(curator())
    assert "Line 3: Check the topic column" in upload(staff, CLEAN + "b").text
    preview = upload(staff, CLEAN)
    assert "1 new, 0 changed" in preview.text
    assert bank() == []
    token = {"token": preview.context["token"]}
    assert "Imported: 1 new" in staff.post(IMPORT, token, follow=True).text
    assert "expired or was used" in staff.post(IMPORT, token).text
    assert len(bank()) == 1


def test_the_admin_saves_nothing_that_the_preview_did_not_show(db):
    staff = cast.client_of(curator())
    token = upload(staff, f"{HEADER}\nq0,Home,Mine?,Yes,No").context["token"]
    cast.question("A colleague’s?")
    assert "changed since that preview" in staff.post(IMPORT, {"token": token}).text
    assert Question.objects.get().text == "A colleague’s?"
