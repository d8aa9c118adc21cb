"""guild-cli's other spellings of a word, which records, forms and the filter all accept."""

SEVERITY_ALIASES = {
    **dict.fromkeys(("crit", "c"), "critical"),
    **dict.fromkeys(("hi", "h"), "high"),
    **dict.fromkeys(("medium", "mid", "m"), "med"),
    **dict.fromkeys(("lo", "l"), "low"),
}
VERDICT_ALIASES = {
    **dict.fromkeys(("approve", "approved", "pass", "passed", "lgtm", "yes", "y"), "ok"),
    **dict.fromkeys(("concerned", "concerning", "worry", "worried", "warn", "warning"), "concern"),
    **dict.fromkeys(("rejected", "block", "blocked", "no", "n", "veto"), "reject"),
}
SEVERITY_WORDS = ("critical", "high", "med", "low")
GRAVE_SEVERITIES = SEVERITY_WORDS[:2]
VERDICT_WORDS = ("ok", "concern", "reject")
