// The globals that CodinGame gives a JavaScript bot. Output is written at once, because such a bot
// never returns to the event loop.
"use strict";

const fs = require("node:fs");
const { format } = require("node:util");

const NEWLINE = 10;
let unread = Buffer.alloc(0);

function whenReady(call) {
  for (;;) {
    try {
      return call();
    } catch (error) {
      if (error.code === "EOF") return 0;
      if (error.code !== "EAGAIN") throw error;
    }
  }
}

function printer(descriptor) {
  return (...values) => {
    let bytes = Buffer.from(`${format(...values)}\n`);
    while (bytes.length > 0) {
      bytes = bytes.subarray(whenReady(() => fs.writeSync(descriptor, bytes)));
    }
  };
}

globalThis.readline = () => {
  while (!unread.includes(NEWLINE)) {
    const chunk = Buffer.alloc(4096);
    const length = whenReady(() => fs.readSync(0, chunk));
    if (length === 0) process.exit(0);
    unread = Buffer.concat([unread, chunk.subarray(0, length)]);
  }
  const end = unread.indexOf(NEWLINE);
  const line = unread.toString("utf8", 0, end);
  unread = unread.subarray(end + 1);
  return line;
};
globalThis.print = console.log = printer(1);
globalThis.printErr = console.error = console.warn = printer(2);
