/** A WebExtension event, whose `send` calls its listener. */
export function event() {
  return {
    addListener(listener) {
      this.send = listener;
    },
  };
}
