# The airline's tools that change nothing.
tools:
  get_user_details:
    <<: &read {effect: read, risk: low, data: personal, owner: reservations, returns: all}
    purpose: Show the customer's profile, with their means of payment and their reservations.
    input: {properties: {}}
    bind: {user_id: user.id}
    call: {backend: airline, method: GET, path: "/users/{user_id}"}
    rules: [{id: own-profile, then: allow}]

  get_reservation_details:
    <<: *read
    purpose: Show one of the customer's reservations.
    input: {required: [reservation_id], properties: {reservation_id: {type: string}}}
    call: {backend: airline, method: GET, path: "/reservations/{reservation_id}"}
    rules: [{id: own-reservation, when: result.user_id == user.id, then: allow}]

  # The benchmark has no such tool, though its policy turns on the status of flights.
  get_flight:
    <<: [&open {data: public, public: true, rules: [{id: anyone, then: allow}]}, *read]
    purpose: Show the route and status of a flight on one day and, if it can be booked, its seats and prices.
    input: {required: [flight_number, date], properties: {flight_number: {type: string}, date: {type: string}}}
    call: {backend: airline, method: GET, path: /flight}

  search_direct_flight:
    <<: [*open, *read]
    purpose: List the direct flights that can be booked between two airports on one day.
    input: &search
      required: [origin, destination, date]
      properties: {origin: {type: string}, destination: {type: string}, date: {type: string, format: date}}
    call: {backend: airline, method: GET, path: /flights/direct}

  search_onestop_flight:
    <<: [*open, *read]
    purpose: List the pairs of flights that can be booked between two airports on one day.
    input: *search
    call: {backend: airline, method: GET, path: /flights/onestop}

  list_all_airports:
    <<: [*open, *read]
    purpose: List the airports that the airline serves.
    input: {properties: {}}
    call: {backend: airline, method: GET, path: /airports}

  transfer_to_human_agents:
    purpose: Pass the customer to a person, if no other tool can do what they ask.
    effect: prepare
    risk: low
    data: personal
    owner: reservations
    public: true
    input: {required: [summary], properties: {summary: {type: string}}}
    rules: [{id: transfer, then: handoff}]
