fn main() -> std::process::ExitCode {
    porthole::cli::main()
}
