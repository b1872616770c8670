"""Sends Claude only the tools that fit a task, and maps its call back to a skill.

Usage: ANTHROPIC_API_KEY=... python with_anthropic.py INDEX_DIR TASK
"""

import json
import sys

import asf
from anthropic import Anthropic

index_dir, task = sys.argv[1:]
router = asf.Router(index_dir)

message = Anthropic().messages.create(
    model="claude-sonnet-4-6",
    max_tokens=1024,
    messages=[{"role": "user", "content": task}],
    tools=router.find(task).to_anthropic(),
)
for block in message.content:
    if block.type == "tool_use":
        print(router.skill_id(block.name), json.dumps(block.input))
