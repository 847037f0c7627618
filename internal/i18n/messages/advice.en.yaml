advice.wait: "Do not say that it is done, and do not call the tool again: it goes ahead by itself."
advice.unknown: "Do not say that it succeeded or that it failed."
advice.stop: "Stop, and do not propose it again."
