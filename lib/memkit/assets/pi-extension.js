// Hands pi's events to `mem hook pi`.
const TOOLS = ["read", "edit", "write", "bash"] // those that can have a trigger

const textOf = (content) => (typeof content === "string" ? content : content.map((part) => part.text ?? "").join("\n"))

export default function (pi) {
  let typed // the latest prompt, before a skill or a template is expanded
  let attended
  const relayed = new Set() // prompts that another extension wrote

  const send = (event, context, fields) => {
    const { sessionManager: session, cwd, hasUI } = context
    const names = { session_id: session.getSessionId(), transcript_path: session.getSessionFile(), cwd, attended: hasUI }
    return hook(event, names, fields)
  }
  const messageFor = async (event, context, fields) => {
    const { text, summary } = await send(event, context, fields)
    if (summary && context.hasUI) context.ui.notify(summary, "info")
    return text && { customType: "memkit", content: text, display: false }
  }
  // In mid-turn, it follows the results of the calls that are running.
  const give = (message) => message && pi.sendMessage(message, { triggerTurn: false })
  const on = (event, handler) => pi.on(event, (...given) => handler(...given).catch(() => {}))

  on("input", async ({ text, source, streamingBehavior }, context) => {
    if (source === "extension") relayed.add(text)
    else if (streamingBehavior) give(await messageFor("UserPromptSubmit", context, { prompt: text }))
    else typed = text
  })
  on("before_agent_start", async (_, context) => {
    const prompt = typed ?? ""
    typed = undefined
    const message = await messageFor("UserPromptSubmit", context, { prompt })
    return message ? { message } : undefined
  })
  // A session's file does not say who wrote a prompt, or whether a person reads the answers. No model sees these entries.
  on("message_end", async ({ message }, { hasUI }) => {
    if (message.role !== "user") return
    const isRelayed = relayed.delete(textOf(message.content))
    if (isRelayed || attended !== hasUI) pi.appendEntry("memkit", { attended: hasUI, relayed: isRelayed })
    attended = hasUI
  })
  // No file's content is sent.
  on("tool_result", async ({ toolName, input, content, isError }, context) => {
    if (!TOOLS.includes(toolName) && !isError) return
    const { command, path } = TOOLS.includes(toolName) ? input : {}
    const output = isError ? { error: textOf(content) } : { tool_response: command && textOf(content) }
    give(await messageFor("PostToolUse", context, { tool_name: toolName, tool_input: { command, path }, ...output }))
  })
  on("session_compact", async (_, context) => void (await send("PostCompact", context)))
  on("session_shutdown", async ({ reason }, context) => void (reason !== "reload" && (await send("SessionEnd", context))))
}
