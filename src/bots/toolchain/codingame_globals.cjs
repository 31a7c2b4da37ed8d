// Defines the global functions that CodinGame gives a JavaScript bot, such as `readline`. Output is
// written synchronously, because such a bot never returns to the event loop.
"use strict";

const fs = require("node:fs");
const { format } = require("node:util");

const NEWLINE = 10;
let unread = Buffer.alloc(0);

function retryUntilReady(call) {
  for (;;) {
    try {
      return call();
    } catch (error) {
      if (error.code === "EOF") return 0;
      if (error.code !== "EAGAIN") throw error;
    }
  }
}

function makePrintFunction(descriptor) {
  return (...values) => {
    let bytes = Buffer.from(`${format(...values)}\n`);
    while (bytes.length > 0) {
      bytes = bytes.subarray(retryUntilReady(() => fs.writeSync(descriptor, bytes)));
    }
  };
}

globalThis.readline = () => {
  while (!unread.includes(NEWLINE)) {
    const chunk = Buffer.alloc(4096);
    const length = retryUntilReady(() => fs.readSync(0, chunk));
    if (length === 0) process.exit(0);
    unread = Buffer.concat([unread, chunk.subarray(0, length)]);
  }
  const end = unread.indexOf(NEWLINE);
  const line = unread.toString("utf8", 0, end);
  unread = unread.subarray(end + 1);
  return line;
};
globalThis.print = console.log = makePrintFunction(1);
globalThis.printErr = console.error = console.warn = makePrintFunction(2);
