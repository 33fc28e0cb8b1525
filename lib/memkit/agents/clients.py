"""Where each agent client keeps its settings, and what memkit needs in them."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import sys
from typing import Any

from ..files import read_text
from ..settings import home, xdg
from .wiring import ASSETS, Config, OwnFile, Part, SkillLink

# An allowed command runs unasked, and in Codex outside the sandbox. So none of these can erase a memory for good,
# change a setting, write to a path that it is given, or run a program that it is given.
VERBS = ("show", "list", "edit", "restore", "review", "link", "merge", "tags", "reflect", "doctor")
ALLOWED = ("mem-store", "mem-recall", *(f"mem {verb}" for verb in VERBS))


def program() -> str:
    """The absolute path of `mem`, since a client's PATH may not be the shell's."""
    lib = os.path.dirname(os.path.dirname(ASSETS))
    return os.path.dirname(lib) + "/bin/mem" if os.path.exists(lib + "/launch.sh") else os.path.realpath(sys.argv[0])


def _folder(variable: str, default: str) -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or os.path.join(home(), default)))


class Hooks(Config):
    """The `hooks` object that Claude Code, Codex and Gemini CLI share. `timeouts` names the events."""

    what = "hooks"

    def __init__(self, path: str, client: str, timeouts: dict[str, int]) -> None:
        super().__init__(path)
        self.timeouts = timeouts
        self.sign = rf"\bmem\\?[\"']? hook {client}\b"
        # A client blocks the prompt on status 2, and Gemini CLI also when the command is missing.
        self.command = f"{shlex.quote(program())} hook {client} 2>/dev/null || true"

    def needles(self) -> list[str]:
        return [self.command, *self.timeouts]

    def _is_ours(self, hook: object) -> bool:
        return isinstance(hook, dict) and bool(re.search(self.sign, str(hook.get("command"))))

    def _ours_in(self, group: Any) -> list[dict[str, Any]]:
        hooks = group.get("hooks") if isinstance(group, dict) else None
        return list(filter(self._is_ours, hooks)) if isinstance(hooks, list) else []

    def add(self, config: dict[str, Any]) -> None:
        for event, timeout in self.timeouts.items():
            groups = self.inside(config, list, "hooks", event)
            ours = [hook for group in groups for hook in self._ours_in(group)]
            for hook in ours:
                if not hook["command"].endswith(self.command):  # variables that the user put in front stay
                    hook["command"] = self.command
            if not ours:
                # Gemini CLI fires its automatic PreCompress before every call to the model.
                matcher = {"matcher": "manual"} if event == "PreCompress" else {}
                groups.append({**matcher, "hooks": [{"type": "command", "command": self.command, "timeout": timeout}]})

    def remove(self, config: dict[str, Any]) -> None:
        events = config.get("hooks")
        for event, groups in list(events.items() if isinstance(events, dict) else ()):
            for group in list(filter(self._ours_in, groups if isinstance(groups, list) else ())):
                group["hooks"] = [hook for hook in group["hooks"] if not self._is_ours(hook)]
                if not group["hooks"]:
                    groups.remove(group)
                    self.prune(config, "hooks", event)


class ClaudeRules(Config):
    what = "allow rules"
    rules = tuple(f"Bash({command}:*)" for command in ALLOWED)
    sign = "|".join(map(re.escape, rules))

    def needles(self) -> list[str]:
        return list(self.rules)

    def add(self, config: dict[str, Any]) -> None:
        allowed = self.inside(config, list, "permissions", "allow")
        allowed += [rule for rule in self.rules if rule not in allowed]

    def remove(self, config: dict[str, Any]) -> None:
        allowed = self.inside(config, list, "permissions", "allow")
        allowed[:] = [rule for rule in allowed if rule not in self.rules]
        self.prune(config, "permissions", "allow")


class OpencodeRules(Config):
    """opencode runs any command unless the user has made it ask. The last rule that matches wins."""

    what = "allow rules"
    rules = tuple(f"{command} *" for command in ALLOWED)
    sign = "|".join(re.escape(f'"{rule}"') for rule in rules)
    optional = True

    def needles(self) -> list[str]:
        return list(self.rules) if '"ask"' in read_text(self.path) else []

    def example(self) -> dict[str, Any]:
        return {"permission": {"bash": dict.fromkeys(self.rules, "allow")}}

    def add(self, config: dict[str, Any]) -> None:
        permission = _by_pattern(config.get("permission"))
        shell = _by_pattern(permission.get("bash"))
        if shell.get("*", permission.get("*")) == "ask":
            missing = {rule: "allow" for rule in self.rules if rule not in shell}
            config["permission"] = {**permission, "bash": {**shell, **missing}}

    def remove(self, config: dict[str, Any]) -> None:
        shell = self.inside(config, dict, "permission", "bash")
        for rule in self.rules:
            if shell.get(rule) == "allow":
                del shell[rule]
        self.prune(config, "permission", "bash")


def _by_pattern(setting: object) -> dict[str, Any]:
    return setting if isinstance(setting, dict) else {"*": setting} if setting else {}


class Client:
    def __init__(self, name: str, folder: str, hooks: Part, rules: Part, skills: str = "", advice: str = "") -> None:
        self.name, self.folder, self.hooks, self.rules, self.advice = name, folder, hooks, rules, advice
        self.skill = SkillLink((skills or home() + "/.agents/skills") + "/memory")

    def is_installed(self) -> bool:
        return bool(shutil.which(self.name)) or os.path.isdir(self.folder)


def _opencode() -> Client:
    folder = os.path.dirname(xdg("XDG_CONFIG_HOME", ".config")) + "/opencode"
    source = read_text(ASSETS + "/opencode-plugin.js").replace('"mem"', json.dumps(program()), 1)
    config = folder + ("/opencode.jsonc" if os.path.exists(folder + "/opencode.jsonc") else "/opencode.json")
    plugin = OwnFile(folder + "/plugins/memkit.js", "plugin", "//", source)
    return Client("opencode", folder, plugin, OpencodeRules(config), advice="restart opencode to load the plugin")


def _claude() -> Client:
    folder = _folder("CLAUDE_CONFIG_DIR", ".claude")
    path = folder + "/settings.json"
    hooks = Hooks(path, "claude", {"UserPromptSubmit": 10, "PreCompact": 10, "SessionEnd": 10})
    return Client("claude", folder, hooks, ClaudeRules(path), folder + "/skills")


def _codex() -> Client:
    folder = _folder("CODEX_HOME", ".codex")
    hooks = Hooks(folder + "/hooks.json", "codex", {"UserPromptSubmit": 10, "PreCompact": 10, "SessionEnd": 3})
    rules = "".join(f'prefix_rule(pattern = {json.dumps(name.split())}, decision = "allow")\n' for name in ALLOWED)
    advice = "Codex skips hooks until you approve them: start codex, and run /hooks"
    return Client(
        "codex", folder, hooks, OwnFile(folder + "/rules/memkit.rules", "allow rules", "#", rules), "", advice
    )


def _gemini() -> Client:
    base = _folder("GEMINI_CLI_HOME", "")
    folder = base + "/.gemini"
    milliseconds = dict.fromkeys(("BeforeAgent", "PreCompress", "SessionEnd"), 10_000)
    policy = (
        f'[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = {json.dumps(ALLOWED)}\n'
        'decision = "allow"\npriority = 100\n'
    )
    rules = OwnFile(folder + "/policies/memkit.toml", "allow rules", "#", policy)
    hooks = Hooks(folder + "/settings.json", "gemini", milliseconds)
    return Client("gemini", folder, hooks, rules, base + "/.agents/skills")


def every_client() -> list[Client]:
    return [_opencode(), _claude(), _codex(), _gemini()]
