# Prints `lines` lines that look like a web server's log. The generator is its own, so every awk prints the same.

function random(limit) {
    state = state * 16807 % 2147483647
    return int(state / 2147483647 * limit)
}

# Low numbers are common and high ones rare, as with real pages and visitors.
function popular(limit) {
    return random(random(random(limit) + 1) + 1)
}

BEGIN {
    state = 20240229
    sections = split("docs blog shop api/v2 static/img search account downloads", section)
    statuses = split("200 304 302 404 403 500", status)
    agents = split("Firefox/128.0 Chrome/126.0 Safari/17.5 curl/8.5.0 Wget/1.21", agent)
    for (line = 0; line < lines; line++) {
        clock += random(3)
        visitor = popular(4000)
        page = popular(3000)
        code = status[1 + popular(statuses)]
        printf "10.0.%d.%d [%02d:%02d:%02d] \"GET /%s/%x HTTP/1.1\" %s %d \"%s\"\n",
            visitor / 250, visitor % 250 + 1, clock / 3600 % 24, clock / 60 % 60, clock % 60,
            section[1 + page % sections], page * 7919, code, 200 + page * 37 % 9000, agent[1 + visitor % agents]
    }
}
