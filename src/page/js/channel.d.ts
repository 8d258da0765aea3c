/** The BiDi channel to the daemon: the one parameter of the closure that holds the library. */
declare let channel: (message: string) => void;
