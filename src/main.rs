fn main() -> std::process::ExitCode {
    tabvalet::cli::main()
}
