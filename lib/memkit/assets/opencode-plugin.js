// Hands opencode's events to `mem hook opencode`. opencode 1 calls `server`, and opencode 2 calls `setup`.
const TOOLS = ["read", "edit", "multiedit", "write", "patch", "apply_patch", "bash", "shell"] // those that can have a trigger
const TURN_END = ["succeeded", "failed", "interrupted"].map((outcome) => `session.execution.${outcome}`)

// What the hook needs of a call. No file's content is in it, so of a patch only the lines that name files are.
function callOf(tool, { command, workdir, filePath, path, patchText }, output, error) {
  const headers = patchText?.split("\n").filter((line) => line.startsWith("*** "))
  const input = { command, workdir, path: filePath ?? path, patchText: headers?.join("\n") }
  return { tool_name: tool, tool_input: TOOLS.includes(tool) ? input : {}, tool_response: command && output, error }
}

// The sessions that this process has prompted, each as the fields that name it to the hook.
function sessionsOf(version, lookUp, directory, attended) {
  const known = new Map()
  const latest = new Map()
  // One session's events reach the hook in order, although opencode does not wait for all of them.
  const send = (event, id, fields) => {
    const session = known.get(id) ?? { session_id: id }
    latest.set(id, Promise.resolve(latest.get(id)).then(() => hook(event, session, fields)))
    return latest.get(id)
  }
  const meet = async (id) => {
    const info = await lookUp(id).catch(() => {})
    const cwd = info?.location?.directory ?? info?.directory ?? directory
    known.set(id, { session_id: id, version, cwd, attended, agent_id: info?.parentID ? id : undefined })
  }
  const isMain = (id) => known.has(id) && !known.get(id).agent_id
  return {
    async prompt(id, prompt) {
      await meet(id)
      return isMain(id) ? send("UserPromptSubmit", id, { prompt }) : send("SubagentStart", id)
    },
    async called(id, tool, input, output, error) {
      if (!TOOLS.includes(tool) && !error) return {}
      if (!known.has(id)) await meet(id) // opencode 2 goes on with a turn after its service restarts
      return send("PostToolUse", id, callOf(tool, input ?? {}, output, error))
    },
    compact: (id) => send("PreCompact", id),
    idle: (id) => isMain(id) && send("Stop", id),
    async end() {
      const ended = [...known.keys()].filter(isMain).map((id) => send("SessionEnd", id))
      known.clear()
      await Promise.all(ended)
    },
  }
}

const harmless = (handler) => (...given) => handler(...given).then(() => {}, () => {})

async function server({ client, directory }) {
  const lookUp = async (id) => (await client.session.get({ path: { id } })).data
  const sessions = sessionsOf(1, lookUp, directory, !process.argv.includes("run"))
  const announced = ({ text, summary }) => {
    if (summary) harmless(async () => client.tui.showToast({ body: { message: summary, variant: "info" } }))()
    return text
  }
  return {
    "chat.message": harmless(async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored)
      const text = announced(await sessions.prompt(sessionID, typed.map((part) => part.text).join("\n")))
      if (!text) return
      // A part's id must start with prt, and sort after those of the user's parts.
      parts.push({ id: `${parts.at(-1).id}m`, sessionID, messageID: message.id, type: "text", synthetic: true, text })
    }),
    "tool.execute.after": harmless(async ({ sessionID, tool, args }, result) => {
      const text = announced(await sessions.called(sessionID, tool, args, result.output))
      if (text) result.output += `\n\n${text}`
    }),
    "experimental.session.compacting": harmless(async ({ sessionID }) => sessions.compact(sessionID)),
    event: harmless(async ({ event }) => event.type === "session.idle" && sessions.idle(event.properties.sessionID)),
    dispose: harmless(sessions.end),
  }
}

async function setup(context) {
  if (!context.session) return // opencode 1 calls this too
  const sessions = sessionsOf(2, async (sessionID) => context.session.get({ sessionID }), context.location.directory)
  // A message of its own also follows a call that failed, and is not cut off with a long result.
  const give = async (sessionID, { text }) => text && context.session.synthetic({ sessionID, text, resume: false })
  const prompted = async ({ sessionID, prompt }) => give(sessionID, await sessions.prompt(sessionID, prompt.text))
  const called = async ({ sessionID, tool, input, result, error }) =>
    give(sessionID, await sessions.called(sessionID, tool, input, result?.output?.output, error?.message))
  await context.session.hook("prompt", harmless(prompted))
  await context.tool.hook("execute.after", harmless(called))
  harmless(async () => {
    for await (const { type, data } of context.event.subscribe()) {
      if (type === "session.compaction.started") sessions.compact(data.sessionID)
      if (TURN_END.includes(type)) sessions.idle(data.sessionID)
    }
  })()
  return harmless(sessions.end)
}

export default { id: "memkit", server, setup }
