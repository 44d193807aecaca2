# The GitHub App's manifest. The bot writes comments and reactions, and files an issue when told to; the rest is read.
name: recovery-evidence
description: Checks from recorded history whether a fix ended an incident, and says so on the incident's issue.
public: false

default_permissions:
  issues: write # commands, replies, the status comment, filed issues
  pull_requests: write # the fix's pull request; replies and the summary comment there
  metadata: read # a commenter's role, a repository's present name
  contents: read # .github/recovery.yml, commits, tags
  actions: read # runs, jobs and logs
  checks: read # whether the fix's suite was green
  statuses: read # the same, from commit statuses
  deployments: read # what is deployed

  # Only to read back self-hosted runners' versions. They also reveal settings, so they are not asked for by default.
  # administration: read
  # organization_self_hosted_runners: read

# Every app also gets its own installation's events.
default_events:
  - issue_comment # commands; a deleted status comment
  - issues # closed, transferred, deleted
  - pull_request # one that references an incident, or is merged
  - push # a change to .github/recovery.yml
  - repository # renamed
