/* exported emulatePosition */
/**
 * Runs in the page's own realm, and answers its requests for a position until an event of the given type comes.
 * @param {[number, number]} position
 * @param {string} offEvent
 */
function emulatePosition([latitude, longitude], offEvent) {
  const { geolocation } = navigator;
  const coords = { latitude, longitude, accuracy: 1, altitude: null, altitudeAccuracy: null, heading: null, speed: null };
  /** @param {(position: object) => void} success */
  const answer = (success) => setTimeout(() => success({ coords, timestamp: Date.now() }));
  const overrides = { getCurrentPosition: answer, watchPosition: answer, clearWatch: clearTimeout.bind(window) };
  Object.assign(geolocation, overrides);
  const restore = () => Object.keys(overrides).forEach((name) => Reflect.deleteProperty(geolocation, name));
  addEventListener(offEvent, restore, { once: true });
}
