"""Sends Gemini only the tools that fit a task, and maps its call back to a skill.

Usage: GEMINI_API_KEY=... python with_gemini.py INDEX_DIR TASK
"""

import json
import sys

import asf
from google import genai

index_dir, task = sys.argv[1:]
router = asf.Router(index_dir)

with genai.Client() as client:
    response = client.models.generate_content(
        model="gemini-flash-latest",
        contents=task,
        config={"tools": router.find(task).to_gemini()},
    )
for call in response.function_calls or []:
    print(router.skill_id(call.name or ""), json.dumps(call.args))
