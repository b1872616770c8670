"""Sends an OpenAI model only the tools that fit a task, and maps its call back to a skill.

Usage: OPENAI_API_KEY=... python with_openai.py INDEX_DIR TASK
"""

import sys

import asf
from openai import OpenAI

index_dir, task = sys.argv[1:]
router = asf.Router(index_dir)

completion = OpenAI().chat.completions.create(
    model="gpt-5-mini",
    messages=[{"role": "user", "content": task}],
    tools=router.find(task).to_openai(),
)
for call in completion.choices[0].message.tool_calls or []:
    if call.type == "function":
        print(router.skill_id(call.function.name), call.function.arguments)
