name: stepsync
description: Mirror plans to issues, take /project commands, and check that finished steps' outputs exist and have changed
branding:
  icon: check-square
  color: green
inputs:
  token:
    description: The token for GitHub's API
    default: ${{ github.token }}
  plan:
    description: The one plan to check, report on and give outputs for (default is all)
    default: ""
  mirror:
    description: Keep the issues up to date, and take commands
    default: "true"
  comment:
    description: Keep a report comment on pull requests
    default: "true"
  verify:
    description: Run, in the checkout, the verify commands of newly done steps and of those that a pull request will close
    default: "false"
  dry-run:
    description: Write nothing to GitHub, and log what would be written
    default: "false"
outputs:
  done:
    description: How many steps are done
  total:
    description: How many steps there are, less canceled ones
  complete:
    description: '"true" if every step is done'
  ready:
    description: The ready steps, as a JSON list that can be a job matrix
  unblocked:
    description: The steps that became ready through this event, in the same form
  brief:
    description: The brief for the next agent
runs:
  using: node24
  main: action/dist/index.cjs
