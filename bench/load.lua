-- For wrk: POSTs $BODY, and prints the totals as one line of JSON.
-- Each $MARKER in the body becomes a number that counts up from $FIRST.
-- Requests in flight differ in X-Client, as real clients differ in credentials.
local body, marker = os.getenv("BODY"), os.getenv("MARKER")
local serial, clients = tonumber(os.getenv("FIRST")), 4096
local varies, prepared = body:find(marker, 1, true), {}

local function format(n)
  wrk.headers["X-Client"] = tostring(n % clients + 1)
  return wrk.format("POST", nil, nil, (body:gsub(marker, n)))
end

function init()
  wrk.headers["Content-Type"] = "application/json"
  for n = 0, clients - 1 do
    prepared[n] = format(n)
  end
end

function request()
  serial = serial + 1
  return varies and format(serial) or prepared[serial % clients]
end

function done(summary, latency)
  local e = summary.errors
  print(string.format('{"requests":%d,"bytes":%d,"errors":%d,"medianMicroseconds":%d}',
    summary.requests, summary.bytes, e.connect + e.read + e.write + e.status + e.timeout, latency:percentile(50)))
end
