"""The user's own keys, themes and bell."""

import pytest

from guildboard.core.base.errors import BadConfigError, GuildboardError
from guildboard.core.base.folders import FOLDERS
from guildboard.core.user.settings import save_settings, settings_path
from tests.support.guild import message, write_settings
from tests.support.screen import Display, make_app, opened


async def test_keys_can_be_rebound_and_help_follows(guild):
    guild.write(settings_path(), "keys: {approve: A, refresh: [f5, a]}")
    guild.request()
    async with opened(guild) as screen:
        assert "A approve" in screen.text
        await screen.press("? / r e f r e s h enter")
        assert "f5 a " in screen.text
        await screen.press("escape A")
        assert "enter approve" in screen.text


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("keys: {aprove: a}", "`keys.aprove`"),
        ("keys: {approve: Z, deny: Z}", "also bound"),
        ("keys: {quit: exit}", "not a key"),
        ("theme: sepia", "no theme sepia"),
    ],
)
def test_a_bad_binding_or_theme_is_named_before_the_screen_opens(guild, text, named):
    guild.write(settings_path(), text)
    with pytest.raises(GuildboardError, match=named):
        make_app(guild)


async def test_a_theme_of_the_user_is_switched_live_and_remembered(guild):
    guild.write(settings_path(), "# mine\nnotify: off\n")
    guild.write(FOLDERS.config / "themes/sepia.yaml", 'dark: false\nbackground: "#f4ecd8"')
    guild.write(FOLDERS.config / "themes/bare.yaml", "background: #f4ecd8")
    async with opened(guild) as screen:
        await screen.press("ctrl+p")
        await screen.type("sepia")
        await screen.press("enter")
        assert "#f4ecd8" in screen.app.export_screenshot()
        assert "#14161f" not in screen.app.export_screenshot()
    assert guild.text(settings_path()) == "# mine\nnotify: off\ntheme: sepia\n"
    with pytest.raises(BadConfigError, match="in quotes"):
        make_app(guild, theme="bare")


async def test_the_bell_rings_only_for_something_new_that_needs_me(guild):
    guild.write(settings_path(), "notify: bell")
    guild.issue()
    app, rings = make_app(guild), []
    app.bell = lambda: rings.append(1)
    async with app.run_test() as pilot:
        screen = Display(pilot)
        await screen.loaded()
        guild.request(1, "completed")
        await screen.until(lambda: app.screen.parts.root.board.rows("requests"))
        assert not rings
        guild.inbox("ada", message("hi"))
        await screen.until(lambda: rings == [1])


def test_a_saved_setting_changes_only_its_own_line():
    text = "# mine\n---\nsteers:\n    - mika   # me\ntheme: dark\nkeys: {approve: A}\n"
    write_settings(text)
    save_settings(theme="light")
    assert settings_path().read_text() == text.replace("dark", "light")
    settings_path().chmod(0o444)
    with pytest.raises(BadConfigError, match="read-only"):
        save_settings(theme="dark")
    assert "light" in settings_path().read_text()
