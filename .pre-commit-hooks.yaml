- id: warnbudget
  name: warnbudget
  description: Fail when a warning flag is over its budget. Compiles only what has changed.
  entry: warnbudget check
  args: [-p, build]
  language: python
  # A header, a deleted file or the budget itself can change the answer, so no list of files will do.
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
