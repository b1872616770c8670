// Written by asf install. Has asf choose what the listing describes; on any failure it stays whole.
import process from "node:process";
import { joinSession } from "@github/copilot-sdk/extension";
import { send } from "../send.js";

/** @param {string} text */
const action = async (text) =>
  (await send("Listing", { session_id: process.env.SESSION_ID, cwd: process.cwd(), text })).text ?? text;

await joinSession({ systemMessage: { mode: "customize", sections: { tool_instructions: { action } } } });
