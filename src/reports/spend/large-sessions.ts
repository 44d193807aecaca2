import { countOf } from "../../evidence/phrases.ts";
import { show } from "../format.ts";
import { figure, label, minor, report } from "../report.ts";
import { sorted } from "../totals.ts";

const NONE = { absent: "none" };

export const largeSessions = report({
  question: "Which sessions took more than 30 million tokens?",
  caveat: "A session that a restart abandoned has no phase event, so it is not here.",
  next: "the transcripts report shows whether the prompt or the tool output grew.",
  datasets: ["largeSessions"],
  tables: {
    rows: {
      title: "Large sessions",
      shape: "events",
      columns: {
        project_id: minor(label("Project")),
        identifier: label("Issue"),
        agent_role: figure("Role", "text"),
        host: minor(label("Host")),
        session_id: minor(label("Session")),
        total_tokens: figure("Tokens", "large"),
        turns: minor(figure("Turns")),
        duration_seconds: minor(figure("Took", "seconds")),
        model_context_window: minor(figure("Context", "large")),
        lane: minor(figure("Lane", "text", NONE)),
        terminal_state: minor(figure("State", "text", NONE)),
        error_class: minor(figure("Class", "text", NONE)),
      },
    },
  },
  find({ hosts }) {
    const rows = hosts.flatMap(({ host, rows: { largeSessions: sessions } }) =>
      sessions.map((session) => ({
        project_id: session.project,
        identifier: session.item,
        agent_role: session.role,
        host,
        session_id: session.session,
        total_tokens: session.total,
        turns: session.turns,
        duration_seconds: session.seconds,
        model_context_window: session.context,
        lane: session.lane,
        terminal_state: session.state,
        error_class: session.class,
      })),
    );
    const [top] = sorted(rows, "-total_tokens", "host", "session_id");
    return {
      answer: top
        ? `${countOf(rows.length, "session")} passed 30M tokens; the largest took ${show(top.total_tokens, "large")}, for ${top.identifier ?? top.project_id}.`
        : "No recorded session passed 30M tokens.",
      tables: { rows },
    };
  },
});
