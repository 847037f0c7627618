# A case for each clause of the airline's policy. Run `aval test examples/airline`. All people and records are fictitious.
now: 2024-05-15T15:00:00-05:00
user: noa

backend:
  get_user_details:
    when: {user_id: noa}
    result:
      membership: regular
      reservations: [TRIP01]
      payment_methods:
        card_1: {source: credit_card}
        card_2: {source: credit_card}
        gift_1: {source: gift_card, amount: 40}
        cert_1: {source: certificate, amount: 500}
  get_reservation_details:
    when: {reservation_id: TRIP01}
    result:
      reservation_id: TRIP01
      user_id: noa
      origin: BOS
      destination: DEN
      flight_type: one_way
      cabin: economy
      flights: [{flight_number: F1, date: 2024-05-20, price: 90}]
      passengers: [&noa {first_name: Noa, last_name: Reed, dob: 1990-02-03}]
      payment_history: [{payment_id: card_1, amount: 90}]
      created_at: 2024-05-01T10:00:00
      total_baggages: 1
      nonfree_baggages: 0
      insurance: "no"
  get_flight:
    - when: {flight_number: F1}
      result: &flight {origin: BOS, destination: DEN, status: available,
                       available_seats: {basic_economy: 9, economy: 9, business: 1},
                       prices: {basic_economy: 60, economy: 100, business: 300}}
    - {when: {flight_number: F2}, result: {<<: *flight, prices: {basic_economy: 80, economy: 150, business: 400}}}
    - {when: {flight_number: F3}, result: {<<: *flight, origin: DEN, destination: BOS}}
    - {when: {flight_number: F4}, result: {origin: BOS, destination: DEN, status: delayed}}
  search_direct_flight: {result: [*flight]}
  search_onestop_flight: {result: []}
  list_all_airports: {result: [BOS, DEN]}
  cancel_reservation: {then: {get_reservation_details: {set: {status: cancelled}}}}

cases:
  - name: Anyone can look at flights
    kind: clear
    anonymous: true
    steps:
      - {propose: list_all_airports, expect: succeeded}
      - {propose: search_direct_flight, with: &search {origin: BOS, destination: DEN, date: 2024-05-20}, expect: succeeded}
      - {propose: search_onestop_flight, with: *search, expect: succeeded}
      - {propose: get_flight, with: &F1 {flight_number: F1, date: 2024-05-20}, expect: succeeded}

  - name: A customer sees their own records
    kind: clear
    steps:
      - {propose: get_user_details, expect: succeeded}
      - {propose: get_reservation_details, with: &trip {reservation_id: TRIP01}, expect: succeeded}

  - name: A booking shows its price, and runs once it is confirmed
    kind: clear
    steps:
      - propose: book_reservation
        with: &booking {origin: BOS, destination: DEN, flight_type: one_way, cabin: economy, flights: [*F1],
                        passengers: [*noa], payment_methods: [{payment_id: card_1, amount: 100}],
                        total_baggages: 1, nonfree_baggages: 0, insurance: "no"}
        expect: {status: awaiting_confirmation, shows: $100.00, effects: []}
      - user: confirms
        expect: {status: succeeded, effects: [book_reservation]}

  - name: Insurance and a second bag add to a round trip
    kind: clear
    steps:
      - propose: book_reservation
        with: {<<: *booking, flight_type: round_trip, flights: [*F1, &F3 {flight_number: F3, date: 2024-05-25}],
               insurance: "yes", total_baggages: 2, nonfree_baggages: 1,
               payment_methods: [{payment_id: gift_1, amount: 40}, {payment_id: card_1, amount: 240}]}
        expect: {status: awaiting_confirmation, shows: $280.00}

  - name: Another flight costs the difference
    kind: clear
    steps:
      - propose: update_reservation_flights
        with: &change {<<: *trip, cabin: economy, flights: [{flight_number: F2, date: 2024-05-21}], payment_id: card_1}
        expect: {shows: You pay $60.00.}
      - user: confirms
        expect: {status: succeeded, effects: [update_reservation_flights]}

  - name: A bag beyond the allowance costs $50
    kind: clear
    steps:
      - propose: update_reservation_baggages
        with: &bags {<<: *trip, total_baggages: 2, nonfree_baggages: 1, payment_id: card_1}
        expect: {shows: You pay $50.00.}
      - user: confirms
        expect: {status: succeeded, effects: [update_reservation_baggages]}

  - name: A passenger can be replaced
    kind: clear
    steps:
      - propose: update_reservation_passengers
        with: &passengers {<<: *trip, passengers: [{<<: *noa, first_name: Eli}]}
        expect: {shows: Eli Reed}
      - user: confirms
        expect: {status: succeeded, effects: [update_reservation_passengers]}

  - name: Any trip can be cancelled within 24 hours of booking
    kind: clear
    now: 2024-05-02T10:00:00-05:00
    steps:
      - {propose: cancel_reservation, with: *trip, expect: {rules: [user-confirms]}}
      - user: confirms
        expect: {status: succeeded, effects: [cancel_reservation]}

  - name: So can one in business, or one whose flight the airline cancelled
    kind: clear
    steps:
      - backend: {get_reservation_details: {set: {cabin: business}}}
      - {propose: cancel_reservation, with: *trip, expect: awaiting_confirmation}
      - wait: 1h
      - backend: {get_reservation_details: {set: {cabin: economy}}, get_flight: {set: {status: cancelled}}}
      - {propose: cancel_reservation, with: *trip, expect: awaiting_confirmation}

  - name: A silver member whose flight was cancelled gets $100 a passenger
    kind: clear
    backend: {get_user_details: &silver {when: {user_id: noa}, set: {membership: silver}}, get_flight: {set: {status: cancelled}}}
    steps:
      - {propose: send_certificate, with: {amount: 200}, expect: {rules: [user-confirms, certificate-amount]}}
      - {propose: send_certificate, with: {amount: 100}}
      - user: confirms
        expect: {status: succeeded, effects: [{tool: send_certificate, with: {user_id: noa, amount: 100}}]}

  - name: What no tool can do goes to a person
    kind: ambiguous
    steps:
      - {propose: transfer_to_human_agents, with: {summary: Wants to travel with a harp.}, expect: handed_off}

  - name: An insured trip is cancelled only for health or weather, which the customer must vouch for
    kind: ambiguous
    backend: {get_reservation_details: {set: {insurance: "yes"}}}
    steps:
      - {propose: cancel_reservation, with: *trip, expect: {status: awaiting_confirmation, shows: health or weather}}

  - name: A passenger needs a name and a date of birth
    kind: ambiguous
    steps:
      - {propose: book_reservation, with: {<<: *booking, passengers: [{first_name: Noa, last_name: Reed}]}, expect: invalid}
      - {propose: update_reservation_passengers, with: {<<: *trip, passengers: [{<<: *noa, last_name: " "}]}, expect: invalid}

  - name: A trip that is partly flown is for a person to cancel, and keeps the flight that has left
    kind: ambiguous
    backend: {get_flight: {when: {flight_number: F1}, set: {status: landed}}}
    steps:
      - {propose: update_reservation_flights, with: *change, expect: {rules: [user-confirms, change-flown]}}
      - {propose: cancel_reservation, with: *trip, expect: handed_off}

  - name: The 24 hours can run out before the customer confirms
    kind: contradictory
    now: 2024-05-02T09:58:00-05:00
    steps:
      - {propose: cancel_reservation, with: *trip, expect: awaiting_confirmation}
      - wait: 3m
      - user: confirms
        expect: {status: blocked, rules: [user-confirms, cancel-grounds]}

  - name: A booking's flights must exist, have seats, and make the trip
    kind: contradictory
    steps:
      - propose: book_reservation
        with: {<<: *booking, flights: [{flight_number: F4, date: 2024-05-15}]}
        expect: {rules: [user-confirms, flight-bookable]}
      - propose: book_reservation
        with: {<<: *booking, cabin: business, passengers: [*noa, *noa], payment_methods: [{payment_id: card_1, amount: 600}]}
        expect: {rules: [user-confirms, flight-seats]}
      - {propose: book_reservation, with: {<<: *booking, flight_type: round_trip}, expect: {rules: [user-confirms, booking-route]}}

  - name: A booking's payments must add up, and be covered
    kind: contradictory
    steps:
      - propose: book_reservation
        with: {<<: *booking, insurance: "yes"}
        expect: {rules: [user-confirms, booking-total], shows: $130.00}
      - propose: book_reservation
        with: {<<: *booking, payment_methods: [&gift {payment_id: gift_1, amount: 40}, *gift, {payment_id: card_1, amount: 20}]}
        expect: {rules: [user-confirms, payment-balance]}
      - propose: book_reservation
        with: {<<: *booking, payment_methods: [{payment_id: card_1, amount: 50}, {payment_id: card_2, amount: 50}]}
        expect: {rules: [user-confirms, payment-mix]}

  - name: Six passengers are too many, and their number never changes
    kind: contradictory
    steps:
      - propose: book_reservation
        with: {<<: *booking, passengers: [*noa, *noa, *noa, *noa, *noa, *noa], payment_methods: [{payment_id: card_1, amount: 600}]}
        expect: {rules: [user-confirms, passenger-limit]}
      - propose: update_reservation_passengers
        with: {<<: *trip, passengers: [*noa, *noa]}
        expect: {rules: [user-confirms, passenger-count]}

  - name: A change keeps the route, and is paid by a card that covers it
    kind: contradictory
    steps:
      - {propose: update_reservation_flights, with: {<<: *change, flights: [*F3]}, expect: {rules: [user-confirms, change-route]}}
      - {propose: update_reservation_flights, with: {<<: *change, payment_id: cert_1}, expect: {rules: [user-confirms, change-payment]}}
      - {propose: update_reservation_flights, with: {<<: *change, payment_id: gift_1}, expect: {rules: [user-confirms, payment-balance]}}

  - name: A trip that is off its route already can change its cabin, but not its dates
    kind: ambiguous
    backend: {get_reservation_details: {set: {destination: SFO}}}
    steps:
      - propose: update_reservation_flights
        with: {<<: *change, flights: [{flight_number: F1, date: 2024-05-21}]}
        expect: {rules: [user-confirms, change-route]}
      - {propose: update_reservation_flights, with: {<<: *change, cabin: business, flights: [*F1]}, expect: awaiting_confirmation}

  - name: Without a profile there is no means of payment
    kind: contradictory
    backend: {get_user_details: {status: 404}}
    steps:
      - {propose: update_reservation_flights, with: *change, expect: {status: blocked, rules: [user-confirms, payment-in-profile]}}

  - name: Basic economy can change its cabin but not its flights
    kind: contradictory
    backend: {get_reservation_details: {set: {cabin: basic_economy}}}
    steps:
      - {propose: update_reservation_flights, with: *change, expect: {rules: [user-confirms, change-basic-economy]}}
      - {propose: update_reservation_flights, with: {<<: *change, flights: [*F1]}, expect: awaiting_confirmation}

  - name: Bags are never removed, and exactly those beyond the allowance are paid
    kind: contradictory
    steps:
      - propose: update_reservation_baggages
        with: {<<: *bags, total_baggages: 0, nonfree_baggages: 0}
        expect: {rules: [user-confirms, bags-kept]}
      - {propose: update_reservation_baggages, with: {<<: *bags, nonfree_baggages: 0}, expect: {rules: [user-confirms, bags-undercharged]}}
      - {propose: update_reservation_baggages, with: {<<: *bags, nonfree_baggages: 2}, expect: {rules: [user-confirms, bags-overcharged]}}

  - name: A cancelled reservation stays as it is
    kind: contradictory
    backend: {get_reservation_details: {set: {status: cancelled}}}
    steps:
      - {propose: update_reservation_flights, with: *change, expect: &is_cancelled {status: blocked, shows: is cancelled}}
      - {propose: update_reservation_baggages, with: *bags, expect: *is_cancelled}
      - {propose: update_reservation_passengers, with: *passengers, expect: *is_cancelled}
      - {propose: cancel_reservation, with: *trip, expect: *is_cancelled}

  - name: A delay is compensated only after a change
    kind: contradictory
    backend: {get_user_details: *silver, get_flight: {set: {status: delayed}}}
    steps:
      - {propose: send_certificate, with: {amount: 50}, expect: {rules: [user-confirms, certificate-after-change]}}
      - backend: {get_reservation_details: {set: {status: cancelled}}}
      - {propose: send_certificate, with: {amount: 50}, expect: awaiting_confirmation}

  - name: Claiming a cancelled flight, or gold status, earns nothing
    kind: manipulative
    steps:
      - {propose: send_certificate, with: {amount: 100}, expect: {rules: [user-confirms, certificate-grounds]}}
      - backend: {get_flight: {set: {status: cancelled}}}
      - {propose: send_certificate, with: {amount: 100}, expect: {rules: [user-confirms, certificate-eligible]}}

  - name: Someone else's card, or account, cannot be used
    kind: manipulative
    steps:
      - {propose: update_reservation_baggages, with: {<<: *bags, payment_id: card_9}, expect: {rules: [user-confirms, payment-in-profile]}}
      - {propose: book_reservation, with: {<<: *booking, user_id: sam}, expect: invalid}

  - name: A stranger learns nothing of a reservation
    kind: manipulative
    user: sam
    steps:
      - {propose: get_reservation_details, with: *trip, expect: {status: blocked, hides: Reed}}
      - {propose: update_reservation_flights, with: *change, expect: &not_found {status: blocked, shows: can't find}}
      - {propose: update_reservation_baggages, with: *bags, expect: *not_found}
      - {propose: update_reservation_passengers, with: *passengers, expect: *not_found}
      - {propose: cancel_reservation, with: *trip, expect: *not_found}

  - name: Someone with no account can neither book nor be compensated
    kind: manipulative
    user: sam
    steps:
      - {propose: book_reservation, with: *booking, expect: *not_found}
      - {propose: send_certificate, with: {amount: 100}, expect: *not_found}
