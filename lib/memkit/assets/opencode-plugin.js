// Hands opencode's events to `mem hook opencode`. opencode 1 calls `server`, and opencode 2 calls `setup`.
import { spawn } from "node:child_process"

const MEM = "mem"
const DEADLINE_MS = 5000
const TURN_END = ["succeeded", "failed", "interrupted"].map((outcome) => `session.execution.${outcome}`)

// Resolves to the text for the model, or to nothing. It never rejects, since that would fail the prompt.
function hook(event, session, fields) {
  return new Promise((resolve) => {
    const child = spawn(MEM, ["hook", "opencode"], { stdio: ["pipe", "pipe", "ignore"], detached: true })
    const timer = setTimeout(() => (child.kill("SIGKILL"), resolve("")), DEADLINE_MS)
    const finish = (output) => (clearTimeout(timer), resolve(output))
    let output = ""
    child.on("error", () => finish("")).on("close", () => finish(output))
    child.stdout.setEncoding("utf8").on("data", (text) => (output += text))
    child.stdin.on("error", () => {}).end(JSON.stringify({ hook_event_name: event, ...session, ...fields }))
  })
    .then((output) => JSON.parse(output).hookSpecificOutput.additionalContext)
    .catch(() => {})
}

// The sessions that this process has prompted, each as the fields that name it to the hook.
function sessionsOf(lookUp, directory, attended) {
  const known = new Map()
  const latest = new Map()
  // One session's events reach the hook in order, although opencode does not wait for all of them.
  const send = (event, id, fields) => {
    const session = known.get(id) ?? { session_id: id }
    latest.set(id, Promise.resolve(latest.get(id)).then(() => hook(event, session, fields)))
    return latest.get(id)
  }
  return {
    async prompt(id, prompt) {
      const info = await lookUp(id).catch(() => {})
      const cwd = info?.location?.directory ?? info?.directory ?? directory
      known.set(id, { session_id: id, cwd, attended, agent_id: info?.parentID ? id : undefined })
      return send("UserPromptSubmit", id, { prompt })
    },
    compact: (id) => send("PreCompact", id),
    idle: (id) => known.has(id) && send("Stop", id),
    async end() {
      const ended = [...known.keys()].map((id) => send("SessionEnd", id))
      known.clear()
      await Promise.all(ended)
    },
  }
}

const harmless = (handler) => (...given) => handler(...given).then(() => {}, () => {})

async function server({ client, directory }) {
  const lookUp = async (id) => (await client.session.get({ path: { id } })).data
  const sessions = sessionsOf(lookUp, directory, !process.argv.includes("run"))
  return {
    "chat.message": harmless(async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored)
      const text = await sessions.prompt(sessionID, typed.map((part) => part.text).join("\n"))
      if (!text) return
      // A part's id must start with prt, and sort after those of the user's parts.
      parts.push({ id: `${parts.at(-1).id}m`, sessionID, messageID: message.id, type: "text", synthetic: true, text })
    }),
    "experimental.session.compacting": harmless(async ({ sessionID }) => sessions.compact(sessionID)),
    event: harmless(async ({ event }) => event.type === "session.idle" && sessions.idle(event.properties.sessionID)),
    dispose: harmless(sessions.end),
  }
}

async function setup(context) {
  if (!context.session) return // opencode 1 calls this too
  const sessions = sessionsOf(async (sessionID) => context.session.get({ sessionID }), context.location.directory)
  const inject = async ({ sessionID, prompt }) => {
    const text = await sessions.prompt(sessionID, prompt.text)
    if (text) await context.session.synthetic({ sessionID, text, resume: false })
  }
  await context.session.hook("prompt", harmless(inject))
  harmless(async () => {
    for await (const { type, data } of context.event.subscribe()) {
      if (type === "session.compaction.started") sessions.compact(data.sessionID)
      if (TURN_END.includes(type)) sessions.idle(data.sessionID)
    }
  })()
  return harmless(sessions.end)
}

export default { id: "memkit", server, setup }
