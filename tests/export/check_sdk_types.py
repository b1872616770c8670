"""Checks exported tools against the types of each provider's SDK, and against the tool that they came from.

Each line of the file named on the command line holds one `source` tool, and its export under each format's name.
"""

import json
import re
import sys
from pathlib import Path
from typing import Any

from anthropic.types import ToolParam
from google.genai.types import Tool as GeminiTool
from jsonschema import Draft202012Validator
from mcp.types import Tool as McpTool
from openai.types.chat import ChatCompletionFunctionToolParam
from pydantic import TypeAdapter

ANTHROPIC = TypeAdapter(ToolParam)
OPENAI = TypeAdapter(ChatCompletionFunctionToolParam)


def check(row: dict[str, Any]) -> None:
    [anthropic], [openai], [gemini], [mcp] = row["anthropic"], row["openai"], row["gemini"], row["mcp"]
    [declaration], source = gemini["functionDeclarations"], row["source"]["inputSchema"]

    # Validation drops the keys that a type does not have, so equality shows that there are none.
    assert ANTHROPIC.validate_python(anthropic, strict=True).keys() == anthropic.keys()
    assert OPENAI.validate_python(openai, strict=True) == openai
    assert McpTool.model_validate(mcp).model_dump(by_alias=True, exclude_unset=True) == mcp
    # Google's models forbid unknown keys, and warn of unknown types.
    GeminiTool.model_validate(gemini)

    assert mcp["inputSchema"] == source
    assert re.fullmatch(r"[\w.-]{1,128}", mcp["name"], re.ASCII)
    gemini_key = "parametersJsonSchema" if "parametersJsonSchema" in declaration else "parameters"
    for tool, key in [(anthropic, "input_schema"), (openai["function"], "parameters"), (declaration, gemini_key)]:
        assert re.fullmatch(r"[A-Za-z_]\w{0,63}", tool["name"], re.ASCII)
        assert '"$ref"' not in json.dumps(tool)
        check_kept(source, tool.get(key, {"type": "object"}))
        if tool is not declaration:
            Draft202012Validator.check_schema(tool[key])


def check_kept(source: dict[str, Any], exported: dict[str, Any]) -> None:
    if exported.get("type") in ("array", "ARRAY"):
        check_kept(source.get("items", {}), exported["items"])
    if isinstance(source.get("type"), str) and "anyOf" not in source:
        assert exported["type"].lower() == source["type"]
    if source.get("type") == "string" and "enum" in source and all(source["enum"]):
        assert exported["enum"] == source["enum"]
    for name, argument in source.get("properties", {}).items():
        assert (name in exported.get("required", [])) == (name in source.get("required", []))
        check_kept(argument, exported["properties"][name])


def main() -> None:
    rows = [json.loads(line) for line in Path(sys.argv[1]).read_bytes().splitlines()]
    assert rows
    for row in rows:
        try:
            check(row)
        except Exception as error:
            error.add_note(f"in {row['source']['id']}")
            raise
    print(f"{len(rows)} tools suit all four SDKs")


if __name__ == "__main__":
    main()
