"""Steps joined in any way are read back as they were, and no text makes the reader fail."""

import random
import shlex

from memkit.shell import steps_of

rng = random.Random(1)
PROGRAMS, WORDS = ("git", "npm", "go"), ("test", "-v", "a b", "x; y", "it's", "a|b", "#1", "é", "k=v")
RUNNERS = ("", "A=1 ", "sudo ", "timeout 5 ", "sudo -iu app ", "sudo -uapp -E ", "env -u A timeout -s INT 5 ")
for _ in range(500):
    steps = [[rng.choice(PROGRAMS), *rng.choices(WORDS, k=rng.randrange(4))] for _ in range(rng.randint(1, 4))]
    command = "".join(rng.choice(RUNNERS) + shlex.join(step) + rng.choice((" && ", ";", "\n", "|")) for step in steps)
    assert steps_of(command) == steps, command
    noise = "".join(rng.choices("ab/ \n\\'\"<>|&;()`$=-\0", k=rng.randrange(30)))
    assert all(step and all(step) for step in steps_of(noise)), noise
