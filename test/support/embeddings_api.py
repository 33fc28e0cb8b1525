"""An OpenAI-compatible POST /v1/embeddings, over the real model or the fake one."""

from loopback import NOT_FOUND


def embeddings_api(embed):
    """An application for loopback.serve, from a function that turns a list of texts into a list of vectors."""

    def application(request):
        if (request.method, request.path) != ("POST", "/v1/embeddings"):
            return NOT_FOUND
        texts = request.body.get("input") if isinstance(request.body, dict) else None
        texts = [texts] if isinstance(texts, str) else texts
        if not (texts and isinstance(texts, list) and all(isinstance(text, str) for text in texts)):
            return 400, {
                "error": {"message": "input must be a text or a list of texts", "type": "invalid_request_error"}
            }
        data = [{"object": "embedding", "index": at, "embedding": vector} for at, vector in enumerate(embed(texts))]
        count = sum(len(text.split()) for text in texts)
        usage = {"prompt_tokens": count, "total_tokens": count}
        return 200, {"object": "list", "model": request.body.get("model"), "data": data, "usage": usage}

    return application
