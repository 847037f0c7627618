limit.untrusted: "The assistant has read outside content, which could have influenced this request. A person must check it."
limit.over: "The limit for this kind of request has been reached. Nothing was done."
limit.too_many: "There are too many requests for now, so this one was not taken and nothing was done."
limit.destination: "This recipient or address is not allowed. Nothing was sent."
