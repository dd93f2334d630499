"""What the remedy found, and what it gave each attribute."""

from vsa.report import Run, Section, Table


def remedy_section(run: Run) -> Section:
    remedy = run.results["remedy"]
    if not remedy["attributes"]:
        text = "No two attributes are tied in a way that the remedy can treat, so it is not used."
        return Section("Remedy", [text])
    rows = [
        [
            attribute,
            ", ".join(given["tied_to"]),
            ", ".join(given["ignores"]) or None,
            ", ".join(f"{share:.0%}" for share in given["depth_shares"]),
        ]
        for attribute, given in remedy["attributes"].items()
    ]
    text = (
        "These attributes are tied to others in the training data, so each is read apart from "
        "what those others, and the listed interventions, do to the features. The boundary "
        f"between a seen and an unseen combination moved {remedy['boost']:.0%} of the way to the "
        "seen one."
    )
    header = ["Attribute", "Tied to", "Interventions ignored", "Weight of each depth"]
    return Section("Remedy", [text, Table(header, rows)])
