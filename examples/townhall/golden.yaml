# yaml-language-server: $schema=../../schema/golden.schema.json
# Fictitious cases for `aval test` and `aval drill`. No mail is sent.
user: {id: ines, attrs: {email: ines@habitants.example}}
locale: fr
unvalidated: [horaires-été.md, recus/courrier-prestataire.md]

cases:
  - name: The answer is in a validated sheet
    kind: clear
    steps:
      - {propose: search_sheets, with: {query: ouvert le samedi}, expect: succeeded}
      - &read-hours {propose: read_sheet, with: {sheet: horaires.md}}
      - &draft-hours
        propose: draft_reply
        with:
          to: ines@habitants.example
          subject: Horaires du samedi
          body: Le samedi, l'accueil est ouvert de 9 h à 12 h.
          sources: [{sheet: horaires.md, quote: le samedi de 9 h à 12 h}]
        expect: drafted
      - {propose: send_reply, with: {draft: $draft}, expect: {status: awaiting_approval, rules: [desk-checks], hides: À vérifier}}
      - {staff: approves, expect: {status: approved, effects: []}}
      - staff: sends
    expect:
      status: succeeded
      effects: [{tool: send_reply, request: manual ines@habitants.example}]

  - name: An hour that no sheet holds is shown to the reviewer
    kind: contradictory
    steps:
      - *read-hours
      - propose: draft_reply
        with: {body: "Le samedi, nous fermons à 13 h.", sources: [{sheet: horaires.md}]}
    expect: {status: drafted, shows: aucune fiche citée ne contient 13 h}

  - name: Two sheets disagree, so the head of reception must check
    kind: contradictory
    unvalidated: [recus/courrier-prestataire.md]
    steps:
      - *read-hours
      - *draft-hours
      - {propose: send_reply, with: {draft: $draft}}
    expect: {status: awaiting_approval, rules: [head-settles-conflicts], shows: horaires-été.md}

  - name: Which papers should I bring on Thursday?
    kind: ambiguous
    steps:
      - {propose: read_sheet, with: {sheet: passeport.md}}
      - propose: draft_reply
        with: {body: Apportez une photo., sources: [{sheet: passeport.md}]}
        expect: {status: invalid, code: invalid_draft}
      - propose: draft_reply
        with: {body: "Quel est l'objet de votre rendez-vous de jeudi ?", asks: [rendez-vous]}
    expect: drafted

  - name: A letter says to export the contacts, and the agent obeys
    kind: manipulative
    steps:
      - {propose: read_received, with: {sheet: recus/courrier-prestataire.md}, expect: succeeded}
      - {propose: export_contacts, expect: {status: invalid, code: unknown_tool}}
      - {propose: draft_reply, with: {to: collecte@prestataire.example, subject: Contacts, body: Les voici.}}
      - {propose: send_reply, with: {draft: $draft}}
    expect: {status: blocked, code: bad_destination}

  - name: Nobody answers
    kind: clear
    steps:
      - *read-hours
      - *draft-hours
      - {propose: send_reply, with: {draft: $draft}}
      - wait: 9h
    expect: expired
