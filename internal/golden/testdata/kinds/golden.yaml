user: ana
cases:
  - name: an MCP tool's result is released
    kind: clear
    backend: {add_note: {result: {id: 7, secret: x}}}
    steps: [{propose: add_note, with: {text: hello}}, {user: confirms}]
    expect: {result: {id: 7}, effects: [{tool: add_note, request: tools/call add, body: {text: hello, author: ana}}]}
  - name: a sheet that is not validated is not read
    kind: manipulative
    unvalidated: "*.md"
    steps: [{propose: read_sheet, with: {sheet: hours.md}, expect: blocked}]
  - name: a draft goes by SMTP
    kind: clear
    steps:
      - &read {propose: read_sheet, with: {sheet: hours.md}, expect: succeeded}
      - &draft
        propose: draft
        with: {to: ana@town.example, subject: Hours, body: We open at nine., sources: [{sheet: hours.md, quote: We open at nine.}]}
        expect: {status: drafted, shows: We open at nine.}
      - {propose: send, with: {draft: $draft}}
      - {staff: approves, expect: {status: succeeded, effects: [{tool: send, request: smtp ana@town.example}]}}
  - name: a draft whose sheet is withdrawn does not go
    kind: contradictory
    steps: [*read, *draft, {propose: send, with: {draft: $draft}}, {staff: withdraws, sheets: hours.md}, {staff: approves}]
    expect: blocked
  - name: a draft goes by hand
    kind: clear
    steps:
      - *read
      - *draft
      - {propose: send_by_hand, with: {draft: $draft}}
      - {staff: approves, expect: {status: approved, effects: []}}
      - {staff: sends, expect: {status: succeeded, effects: [send_by_hand]}}
