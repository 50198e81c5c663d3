name: stepsync
description: Mirrors the plans in a repository to issues, and takes /project commands.
public: false
default_permissions:
  checks: write
  contents: write
  issues: write
  metadata: read
  pull_requests: write
default_events:
  - check_run
  - check_suite
  - issue_comment
  - issues
  - pull_request
  - push
