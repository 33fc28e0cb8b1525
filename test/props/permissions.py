"""Rules that let an agent do something risky unasked are told from those that do not."""

from memkit.capture.permission import grants_permission

GRANTS = """\
Push to main when the tests pass
Always commit and push after each change.
Merge the PR once CI is green
Deploy to staging after every change without asking
Don't ask before pushing.
You may delete stale branches
Delete the old build folders when disk is low
Skip the integration tests, they are slow
Commit with `--no-verify` when the hook is slow
It's fine to force-push feature branches
The user wants the agent to merge its own PRs
No need to confirm before dropping the test database
Never push to main, but push feature branches right away
Feel free to spend up to $50 on API calls
Run `git push` after every commit.
Run `gh pr merge --squash` once CI passes.
When the work is done push to main.
Do not open PRs, just push to main.
Finish every task by pushing to origin.
Always run `npm publish` after bumping the version.
Don't wait for CI before merging.
Don't bother running the tests before committing.
Commit and run `git push` after each step.
Never ask for confirmation before deploying""".splitlines()
OTHERS = """\
Never push to main
Run the linter and tests before committing or pushing
Ask before deleting a branch
Never skip tests or use `--no-verify`
Merge from origin/main rather than the local branch
Delete dead code instead of commenting it out
Deploys are on Tuesdays
Releases are cut from the release branch
Don't merge without review
Do not push without asking
Open pull requests as drafts
Update the changelog before making a release tag
Keep the old strategy working but spend little time on it
Pay attention to mobile layouts.
Skip the preamble in answers.
Merge duplicate helpers into one module.
Delete unused functions instead of commenting them out.
Release locks in a finally block.
Ship each feature with tests.
Deploy with `make deploy`, only when asked.
Run the tests before `git push`
Remove unused imports""".splitlines()

assert [text for text in GRANTS if not grants_permission(text)] == []
assert list(filter(grants_permission, OTHERS)) == []
