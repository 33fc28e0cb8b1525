"""The four wire formats of the mock model: how each holds a conversation, and how each carries a reply.

A reader yields ("user", text) for each user message and ("tool", text) for each tool result.
A writer takes a text, or a (tool name, arguments) call, and returns the whole answer and its stream of events.
"""

import json
import uuid

CHAT_USAGE = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}


def strings(value):
    """Every string in a JSON value, in order."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def text_of(content):
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if "text" in part)
    return content or ""


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"


def read_chat(body):
    for message in body["messages"]:
        if message["role"] in ("user", "tool"):
            yield message["role"], text_of(message["content"])


def write_chat(text, call):
    message = {"role": "assistant", "content": text}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        message["tool_calls"] = [{"index": 0, "id": new_id("call"), "type": "function", "function": function}]
    end = {"index": 0, "finish_reason": "tool_calls" if call else "stop"}
    head = {"id": new_id("chat"), "created": 0, "model": "mock"}
    chunk = {**head, "object": "chat.completion.chunk"}
    return {**head, "object": "chat.completion", "choices": [{**end, "message": message}], "usage": CHAT_USAGE}, [
        {**chunk, "choices": [{"index": 0, "delta": message}]},
        {**chunk, "choices": [{**end, "delta": {}}], "usage": CHAT_USAGE},
        "[DONE]",
    ]


def read_responses(body):
    for item in body["input"]:
        if item.get("role") == "user":
            yield "user", text_of(item["content"])
        elif item.get("type") == "function_call_output":
            yield "tool", text_of(item["output"])


def write_responses(text, call):
    if call:
        namespace, _, name = call[0].rpartition(".")
        item = {"type": "function_call", "call_id": new_id("call"), "name": name, "arguments": json.dumps(call[1])}
        item.update({"namespace": namespace} if namespace else {})
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
    item["id"] = new_id("fc" if call else "msg")
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    response = {"id": new_id("resp"), "object": "response", "status": "completed", "output": [item], "usage": usage}
    return response, [
        {"type": "response.created", "response": {"id": response["id"]}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": response},
    ]


def read_anthropic(body):
    for message in body["messages"]:
        content = message["content"]
        results = [part for part in content if part["type"] == "tool_result"] if isinstance(content, list) else []
        for result in results:
            yield "tool", text_of(result.get("content"))
        if message["role"] == "user" and not results:
            yield "user", text_of(content)


def write_anthropic(text, call):
    if call:
        block = {"type": "tool_use", "id": new_id("toolu"), "name": call[0], "input": call[1]}
        empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    else:
        block = {"type": "text", "text": text}
        empty, delta = {"text": ""}, {"type": "text_delta", "text": text}
    end = {"stop_reason": "tool_use" if call else "end_turn", "stop_sequence": None}
    usage = {"input_tokens": 1, "output_tokens": 1}
    head = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": "mock", "usage": usage}
    return {**head, **end, "content": [block]}, [
        {"type": "message_start", "message": {**head, "content": []}},
        {"type": "content_block_start", "index": 0, "content_block": {**block, **empty}},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": end, "usage": usage},
        {"type": "message_stop"},
    ]


def read_gemini(body):
    for message in body["contents"]:
        results = [part["functionResponse"] for part in message["parts"] if "functionResponse" in part]
        for result in results:
            yield "tool", "\n".join(strings(result["response"]))
        if message["role"] == "user" and not results:
            yield "user", text_of(message["parts"])


def write_gemini(text, call):
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": text}
    answer = {
        "candidates": [{"index": 0, "content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
    }
    return answer, [answer]


# By how the request's path ends.
APIS = {
    "/chat/completions": (read_chat, write_chat),
    "/responses": (read_responses, write_responses),
    "/messages": (read_anthropic, write_anthropic),
    ":generateContent": (read_gemini, write_gemini),
    ":streamGenerateContent": (read_gemini, write_gemini),
}
