/** The BiDi channel to the daemon: the one parameter of the closure that holds the library. */
declare function channel(message: string): void;
