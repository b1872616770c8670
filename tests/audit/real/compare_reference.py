"""Compares `asf validate` with the Agent Skills reference validator: compare_reference.py ASF FOLDER_OF_SKILLS.

Fails on any difference that docs/audit.md does not explain.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from skills_ref import validate

FORMAT_RULES = {
    "file-form",
    "invalid-name",
    "invalid-yaml",
    "name-mismatch",
    "no-description",
    "no-frontmatter",
    "no-name",
    "too-long",
    "unclosed-frontmatter",
}
EXPLAINED = {
    "Unexpected fields": "only skills-ref objects: keys outside the specification",
    "disallowed JSONesque flow mapping": "only skills-ref objects: valid YAML in flow style",
}


def rules_by_folder(asf: str, folder: Path) -> dict[str, set[str]]:
    with tempfile.TemporaryDirectory() as home:
        run = subprocess.run([asf, "validate", "--json", folder], env={"HOME": home}, capture_output=True, check=False)
    rules = defaultdict(set)
    for finding in json.loads(run.stdout)["findings"]:
        rules[Path(finding["path"]).parent.name].add(finding["rule"])
    return rules


def verdict(skill: Path, rules: set[str]) -> str:
    errors, objects = validate(skill), bool(rules & FORMAT_RULES)
    if bool(errors) == objects:
        return "both object" if objects else "both pass"
    reasons = [next((why for cue, why in EXPLAINED.items() if cue in error), None) for error in errors]
    return reasons[0] if reasons and all(reasons) else f"UNEXPLAINED {skill.name}: {errors} against {rules}"


def main() -> None:
    folder = Path(sys.argv[2])
    rules = rules_by_folder(sys.argv[1], folder)
    verdicts = Counter(verdict(skill, rules[skill.name]) for skill in sorted(folder.iterdir()))
    for text, count in verdicts.most_common():
        print(f"{count:5} {text}")
    sys.exit(not verdicts["both object"] or any(text.startswith("UNEXPLAINED") for text in verdicts))


if __name__ == "__main__":
    main()
