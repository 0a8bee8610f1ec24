version: v2
lint:
  use: [STANDARD]
  # A call returns the thing itself, since the REST API is made from these messages.
  except: [RPC_REQUEST_RESPONSE_UNIQUE, RPC_REQUEST_STANDARD_NAME, RPC_RESPONSE_STANDARD_NAME]
breaking:
  use: [FILE]
