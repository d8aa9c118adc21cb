"""When a read mark lapses, and which lines are compared word by word."""

from guildboard.core.git.changes import CodeLink
from guildboard.core.git.diff import read_diff
from guildboard.core.git.runner import Repository
from guildboard.core.user.marks import read_marks, set_read_marks

BODY = "".join(f"        step({number})\n" for number in range(9))
CLASS = f"class A:\n    def safe(self):\n{BODY}{{}}\n    def admin(self):\n{BODY}{{}}"


def file_of(coding, base, head):
    [file] = read_diff(Repository.around(coding.path), CodeLink("commit", head, "", "", base, head))
    return file


def test_a_mark_lapses_in_another_function_and_with_another_mode(coding):
    base, line = coding.commit("main", {"a.py": CLASS.format("", "")}), "        grant()\n"
    here = coding.commit("here", {"a.py": CLASS.format(line, "")})
    there = coding.commit("there", {"a.py": CLASS.format("", line)})
    coding.git("switch", "here")
    (coding.path / "a.py").chmod(0o755)
    coding.git("commit", "--all", "--message", "Mode")
    runs = coding.git("rev-parse", "HEAD")
    later = coding.commit("main", {"a.py": "import os\n" + CLASS.format("", "")})
    rebased = coding.commit("rebased", {"a.py": "import os\n" + CLASS.format(line, "")})
    marks = [file_of(coding, base, head).fingerprint for head in (here, there, runs)]
    assert (len(set(marks)), file_of(coding, later, rebased).fingerprint) == (3, marks[0])

    set_read_marks(coding.guild.root, [marks[0][:20]], "read")  # as the fourth release stored it
    assert (
        read_marks(coding.guild.root, marks[:1]) == read_marks(coding.guild.root, marks) == {marks[0]: "read"}
    )


def test_lines_are_paired_by_likeness(coding):
    base = coding.commit("main", {"a.py": "total = add(one, two)\nreturn total\n"})
    file = file_of(
        coding, base, coding.commit("x", {"a.py": "log('new')\ntotal = add(one, 2)\nreturn -total\n"})
    )
    pairs = {file.lines[n].text: other.text for n, other in file.counterparts.items() if other.sign == "+"}
    assert pairs == {"total = add(one, two)": "total = add(one, 2)", "return total": "return -total"}
