// This extension runs handoff's hooks at pi's events. `handoff install` wrote it, and `handoff uninstall` removes it.
import { execFile } from "node:child_process";

const program = PROGRAM;
const flags = FLAGS;

// Runs a hook, shows its message, and resolves to its text for the agent. A failure resolves to nothing.
function hook(ctx, name, fields) {
	return new Promise((resolve) => {
		const usage = ctx.getContextUsage();
		const input = {
			session_id: ctx.sessionManager.getSessionId(),
			transcript_path: ctx.sessionManager.getSessionFile(),
			cwd: ctx.cwd,
			context_usage_percent: usage?.percent,
			context_limit: usage?.contextWindow,
			...fields,
		};
		const child = execFile(program, ["hook", name, ...flags.split(" ")], { timeout: 15000 }, (_, output) => {
			try {
				const reply = JSON.parse(output);
				if (reply.systemMessage) ctx.ui.notify(reply.systemMessage, "warning");
				resolve(reply.hookSpecificOutput?.additionalContext);
			} catch {
				resolve();
			}
		});
		child.stdin.on("error", () => {});
		child.stdin.end(JSON.stringify(input));
	}).catch(() => {});
}

const message = (content) => ({ customType: "handoff", content, display: false });

export default function (pi) {
	let greeting;

	pi.on("session_start", async (_, ctx) => {
		const hasMessages = ctx.sessionManager.getEntries().some((entry) => entry.type === "message");
		greeting = await hook(ctx, "start", { source: hasMessages ? "resume" : "startup" });
	});

	pi.on("session_compact", async (_, ctx) => {
		const text = await hook(ctx, "start", { source: "compact" });
		if (text) pi.sendMessage(message(text), { triggerTurn: false });
	});

	pi.on("before_agent_start", () => {
		const text = greeting;
		greeting = undefined;
		if (text) return { message: message(text) };
	});

	pi.on("turn_end", async (event, ctx) => {
		if (event.outcome !== "completed") return;
		const name = event.toolResults.length > 0 ? "PostToolUse" : "Stop";
		const text = await hook(ctx, "save", { hook_event_name: name });
		if (text) return { entries: [...event.entries, { type: "custom_message", ...message(text) }], continue: true };
	});
}
