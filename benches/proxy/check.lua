-- A wrk script that compares every response body with the file named by the first argument, and
-- prints the totals as one line of JSON. wrk defines the names of the four functions.

local threads = {}

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  expected_body = assert(io.open(args[1], "rb")):read("*a")
  mismatches = 0
end

function response(status, _, body)
  if status ~= 200 or body ~= expected_body then
    mismatches = mismatches + 1
  end
end

function done(summary, latency)
  local total_mismatches = 0
  for _, thread in ipairs(threads) do
    total_mismatches = total_mismatches + thread:get("mismatches")
  end
  local errors = summary.errors
  print(string.format(
    '{"requests": %d, "errors": %d, "mismatches": %d, "p99_ms": %d}',
    summary.requests,
    errors.connect + errors.read + errors.write + errors.timeout,
    total_mismatches,
    latency:percentile(99) / 1000
  ))
end
